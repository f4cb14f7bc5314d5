/* Residues modulo 3 of 16-bit values. residue.h serves any modulus, but needs a 64-bit product. */
#ifndef NTRU_REF_MOD3_H
#define NTRU_REF_MOD3_H

#include <stdint.h>

#include "compiler.h"

/* floor(x/3) for x < 2^15, without a division. */
INLINE uint16_t third_of(uint16_t x)
{
    return (uint16_t)(x * UINT32_C(21846) >> 16);
}

/* x modulo 3, in {-1, 0, 1}, for |x| <= 12288. */
INLINE int8_t centred_mod3(int x)
{
    uint16_t shifted = (uint16_t)(x + 12288 + 1);
    return (int8_t)(shifted - 3 * third_of(shifted) - 1);
}

#endif
