/* Transposition, between eight coefficients a vector and eight polynomials a vector. */
#ifndef KEMRIG_NEON_TRANSPOSE_H
#define KEMRIG_NEON_TRANSPOSE_H

#include <arm_neon.h>

#include "compiler.h"

/* Exchanges lane j of v[i] with lane i of v[j]. Each round of unzips rotates the six bits of (i, j)
 * by one place, so three of them exchange i and j. */
INLINE void transpose_8x8(int16x8_t v[8])
{
    UNROLL
    for (int round = 0; round < 3; round++) {
        int16x8_t shuffled[8];
        UNROLL
        for (int i = 0; i < 4; i++) {
            shuffled[i] = vuzp1q_s16(v[2 * i], v[2 * i + 1]);
            shuffled[i + 4] = vuzp2q_s16(v[2 * i], v[2 * i + 1]);
        }
        UNROLL
        for (int i = 0; i < 8; i++)
            v[i] = shuffled[i];
    }
}

#endif
