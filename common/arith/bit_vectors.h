/* The strings of bit_fields.h, a vector at a time, on Neon or AVX2. The array of values must hold
 * whole vectors. The end of the string goes through a copy, so that no access leaves it. */
#ifndef KEMRIG_BIT_VECTORS_H
#define KEMRIG_BIT_VECTORS_H

#include <string.h>

#include "bit_lanes.h"
#include "simd.h"

/* Bytes that a vector of fields fills, and that its access reaches. */
#define FIELDS_STEP(d) (SIMD_LANES / 8 * (d))
#define FIELDS_REACH(d) (FIELDS_STEP(d) - (d) + 16)

INLINE void pack_vectors(uint8_t *bytes, const uint16_t *values, unsigned count, unsigned d)
{
    unsigned length = (count * d + 7) >> 3, done = 0, i = 0;
    uint8_t tail[2 * SIMD_BYTES];
    for (; done + FIELDS_REACH(d) <= length; done += FIELDS_STEP(d), i += SIMD_LANES)
        pack_lanes(bytes + done, (simd_i16)simd_load16(values + i), d);
    for (uint8_t *to = tail; i < count; to += FIELDS_STEP(d), i += SIMD_LANES)
        pack_lanes(to, (simd_i16)simd_load16(values + i), d);
    memcpy(bytes + done, tail, length - done);
    bytes[length - 1] &= (uint8_t)(0xff >> (8 * length - count * d));
}

/* Values past the last one hold any spare bits, then zeros. */
INLINE void unpack_vectors(uint16_t *values, const uint8_t *bytes, unsigned count, unsigned d)
{
    unsigned length = (count * d + 7) >> 3, done = 0, i = 0;
    uint8_t tail[2 * SIMD_BYTES] = {0};
    for (; done + FIELDS_REACH(d) <= length; done += FIELDS_STEP(d), i += SIMD_LANES)
        simd_store16(values + i, (simd_u16)unpack_lanes(bytes + done, d));
    memcpy(tail, bytes + done, length - done);
    for (const uint8_t *from = tail; i < count; from += FIELDS_STEP(d), i += SIMD_LANES)
        simd_store16(values + i, (simd_u16)unpack_lanes(from, d));
}

#endif
