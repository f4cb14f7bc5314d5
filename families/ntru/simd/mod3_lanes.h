/* Residues modulo 3 of whole vectors. */
#ifndef NTRU_SIMD_MOD3_LANES_H
#define NTRU_SIMD_MOD3_LANES_H

#include "mod3_table.h"
#include "simd.h"

/* In: within +-8192. Out: centred. */
INLINE simd_i16 lanes_mod3(simd_i16 x)
{
    return x - 3 * simd_scale(x, 10923);
}

/* In: below 16. Out: centred. */
INLINE simd_u8 nibbles_mod3(simd_u8 x)
{
    return simd_lookup(simd_load_halves(mod3_of_nibble, 0), x);
}

/* In: any bytes. Out: centred. 16 is 1 modulo 3. */
INLINE simd_u8 bytes_mod3(simd_u8 x)
{
    x = (x & 15) + (x >> 4);
    return nibbles_mod3((x & 15) + (x >> 4));
}

#endif
