/* Strings of d-bit fields, lowest bit first, as ML-KEM, Saber and NTRU encode polynomials. */
#ifndef KEMRIG_BIT_FIELDS_H
#define KEMRIG_BIT_FIELDS_H

#include <stdint.h>

#include "compiler.h"

/* Writes the low d <= 16 bits of each value, and fills the last byte with zeros. */
INLINE void pack_bits(uint8_t *bytes, const uint16_t *values, unsigned count, unsigned d)
{
    uint32_t pending = 0;
    unsigned held = 0;
    for (unsigned i = 0; i < count; i++) {
        pending |= (values[i] & ((UINT32_C(1) << d) - 1)) << held;
        for (held += d; held >= 8; held -= 8, pending >>= 8)
            *bytes++ = (uint8_t)pending;
    }
    if ((count * d & 7) != 0)
        *bytes = (uint8_t)pending;
}

INLINE void unpack_bits(uint16_t *values, const uint8_t *bytes, unsigned count, unsigned d)
{
    uint32_t pending = 0;
    for (unsigned i = 0, held = 0; i < count; i++, held -= d, pending >>= d) {
        for (; held < d; held += 8)
            pending |= (uint32_t)*bytes++ << held;
        values[i] = (uint16_t)(pending & ((UINT32_C(1) << d) - 1));
    }
}

/* The one field of d < 32 bits that starts at bit `first`. */
INLINE uint32_t read_bits(const uint8_t *bytes, unsigned first, unsigned d)
{
    uint64_t window = 0;
    for (unsigned i = (first + d + 7) >> 3; i > first >> 3; i--)
        window = window << 8 | bytes[i - 1];
    return (uint32_t)(window >> (first & 7)) & ((UINT32_C(1) << d) - 1);
}

#endif
