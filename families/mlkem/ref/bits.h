/* Strings of d-bit fields, lowest bit first (FIPS 203, Algorithms 5 and 6), for d up to 12. */
#ifndef MLKEM_REF_BITS_H
#define MLKEM_REF_BITS_H

#include "poly.h"

/* Writes the low d bits of each of N values, in 32d bytes. */
INLINE void pack_bits(uint8_t *bytes, const int16_t *values, unsigned d)
{
    uint32_t pending = 0;
    for (unsigned i = 0, count = 0; i < N; i++) {
        pending |= ((uint32_t)values[i] & ((1u << d) - 1)) << count;
        for (count += d; count >= 8; count -= 8, pending >>= 8)
            *bytes++ = (uint8_t)pending;
    }
}

INLINE void unpack_bits(int16_t *values, const uint8_t *bytes, unsigned d)
{
    uint32_t pending = 0;
    for (unsigned i = 0, count = 0; i < N; i++, count -= d, pending >>= d) {
        for (; count < d; count += 8)
            pending |= (uint32_t)*bytes++ << count;
        values[i] = (int16_t)(pending & ((1u << d) - 1));
    }
}

#endif
