#ifndef NTRU_REF_BITS_H
#define NTRU_REF_BITS_H

#include <stdint.h>

#include "compiler.h"

/* The number in bits [first, first + count) of a little-endian string. */
INLINE uint32_t read_bits(const uint8_t *bytes, unsigned first, unsigned count)
{
    uint64_t window = 0;
    for (unsigned i = (first + count + 7) >> 3; i > first >> 3; i--)
        window = window << 8 | bytes[i - 1];
    return (uint32_t)(window >> (first & 7)) & ((UINT32_C(1) << count) - 1);
}

#endif
