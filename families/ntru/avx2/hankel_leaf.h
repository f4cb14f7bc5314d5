/* The smallest Hankel products, by schoolbook in registers. Lanes may wrap. */
#ifndef NTRU_AVX2_HANKEL_LEAF_H
#define NTRU_AVX2_HANKEL_LEAF_H

#include "simd.h"

enum { LEAF_MOST_WAYS = 3 };

/* A Hankel product of size 16 * ways. vpmaddwd takes two columns at once: an unaligned load holds
 * them for the even rows, and the load one place on for the odd rows. */
INLINE void hankel_leaf(uint16_t *w, const uint16_t *t, int ways)
{
    __m256i rows[LEAF_MOST_WAYS][2] = {0};
    UNROLL
    for (int j = 0; j < 16; j += 2) {
        __m256i pairs[LEAF_MOST_WAYS];
        UNROLL
        for (int k = 0; k < ways; k++)
            pairs[k] = ymm_load_pair(w + 16 * k + j);
        UNROLL
        for (int at = 0; at < 2 * (2 * ways - 1); at++) {
            int diagonal = at >> 1, parity = at & 1;
            __m256i columns = ymm_load(t + 16 * diagonal + j + parity);
            YMM_PIN(columns);
            UNROLL
            for (int i = 0; i < ways; i++) {
                if (i > diagonal || diagonal - i >= ways)
                    continue;
                rows[i][parity] = _mm256_add_epi32(rows[i][parity],
                                                   _mm256_madd_epi16(columns, pairs[diagonal - i]));
                YMM_PIN(rows[i][parity]);
            }
        }
    }
    UNROLL
    for (int i = 0; i < ways; i++)
        ymm_store(w + 16 * i,
                  _mm256_blend_epi16(rows[i][0], _mm256_slli_epi32(rows[i][1], 16), 0xaa));
}

#endif
