/* Hankel products by transposed Karatsuba in 2, 3 or 4 ways, which loses no bits.
 *
 * Row i is (t[i] + ... + t[i + ways - 1]) w[i], plus t[i + j](w[j] - w[i]) for each other j. Rows i
 * and j share that last product, so there are ways*(ways + 1)/2 in all. */
#ifndef NTRU_SIMD_KARATSUBA_H
#define NTRU_SIMD_KARATSUBA_H

#include "hankel.h"

#define PAIRS_AMONG(ways) ((ways) * ((ways) - 1) / 2)

/* Blocks of scratch: the differences, then the sums. */
#define KARATSUBA_SCRATCH(ways) (PAIRS_AMONG(ways) + (ways) + 1)

enum { KARATSUBA_MOST_WAYS = 4, KARATSUBA_MOST_PAIRS = PAIRS_AMONG(KARATSUBA_MOST_WAYS) };

/* Pair k is {i, j}, with i < j. */
static const int8_t karatsuba_pairs[KARATSUBA_MOST_PAIRS][2] = {{0, 1}, {0, 2}, {1, 2},
                                                                {0, 3}, {1, 3}, {2, 3}};

INLINE int pair_diagonal(int k)
{
    return karatsuba_pairs[k][0] + karatsuba_pairs[k][1];
}

/* t[i] + ... + t[i + ways - 1], bracketed so that neighbouring rows share their partial sums. */
INLINE simd_u16 row_sum(const simd_u16 *t, int i, int ways)
{
    if (ways == 2)
        return t[i] + t[i + 1];
    const simd_u16 *inner = t + (i | 1);
    simd_u16 shared = inner[0] + inner[1];
    if (ways == 4)
        shared = shared + inner[2];
    return shared + t[i & 1 ? i + ways - 1 : i];
}

INLINE void pair_differences(simd_u16 *differences, const simd_u16 *w, int ways)
{
    UNROLL
    for (int k = 0; k < PAIRS_AMONG(ways); k++)
        differences[k] = w[karatsuba_pairs[k][1]] - w[karatsuba_pairs[k][0]];
}

INLINE void add_pair_products(simd_u16 *rows, const simd_u16 *products, int ways)
{
    UNROLL
    for (int k = 0; k < PAIRS_AMONG(ways); k++) {
        int i = karatsuba_pairs[k][0], j = karatsuba_pairs[k][1];
        rows[i] = rows[i] + products[k];
        rows[j] = rows[j] - products[k];
    }
}

/* A Hankel product of size ways * block, from those of size `block`. */
INLINE void karatsuba_product(uint16_t *restrict w, const uint16_t *restrict t,
                              uint16_t *restrict scratch, int ways, int block,
                              hankel_product *inner)
{
    uint16_t *sums = scratch + PAIRS_AMONG(ways) * block;
    simd_u16 c[2 * KARATSUBA_MOST_WAYS], pairs[KARATSUBA_MOST_PAIRS];
    UNROLL
    for (int i = 0; i < block; i += SIMD_LANES) {
        load_blocks(c, t + i, 2 * ways, block);
        UNROLL
        for (int row = 0; row <= ways; row++)
            simd_store16(sums + row * block + i, row_sum(c, row, ways));
        load_blocks(c, w + i, ways, block);
        pair_differences(pairs, c, ways);
        store_blocks(scratch + i, pairs, PAIRS_AMONG(ways), block);
    }
    UNROLL
    for (int k = 0; k < PAIRS_AMONG(ways); k++)
        inner(scratch + k * block, t + pair_diagonal(k) * block);
    UNROLL
    for (int row = 0; row < ways; row++)
        inner(w + row * block, sums + row * block);
    UNROLL
    for (int i = 0; i < block; i += SIMD_LANES) {
        load_blocks(c, w + i, ways, block);
        load_blocks(pairs, scratch + i, PAIRS_AMONG(ways), block);
        add_pair_products(c, pairs, ways);
        store_blocks(w + i, c, ways, block);
    }
}

#endif
