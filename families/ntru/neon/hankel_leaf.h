/* The smallest Hankel products, by Karatsuba in registers. Lanes may wrap. */
#ifndef NTRU_NEON_HANKEL_LEAF_H
#define NTRU_NEON_HANKEL_LEAF_H

#include "simd/karatsuba.h"

/* sum + column * w[lane], where lane 0 starts the sum. */
INLINE void add_column(uint16x8_t *sum, uint16x8_t column, uint16x8_t w, int lane)
{
#define COLUMN(i)  \
    if (lane == i) \
    *sum = i ? vmlaq_laneq_u16(*sum, column, w, i) : vmulq_laneq_u16(column, w, i)
    COLUMN(0);
    COLUMN(1);
    COLUMN(2);
    COLUMN(3);
    COLUMN(4);
    COLUMN(5);
    COLUMN(6);
    COLUMN(7);
#undef COLUMN
}

/* A Hankel product of size 8 * ways, in registers. A column of an 8 x 8 block is one unaligned
 * load, and the sums of columns run on the pipe that the multiplications leave free. */
INLINE void hankel_leaf(uint16_t *vector, const uint16_t *t, int ways)
{
    uint16x8_t w[KARATSUBA_MOST_WAYS], differences[KARATSUBA_MOST_PAIRS];
    uint16x8_t rows[KARATSUBA_MOST_WAYS], pairs[KARATSUBA_MOST_PAIRS];
    load_blocks(w, vector, ways, 8);
    pair_differences(differences, w, ways);
    UNROLL
    for (int lane = 0; lane < 8; lane++) {
        uint16x8_t columns[2 * KARATSUBA_MOST_WAYS - 1];
        load_blocks(columns, t + lane, 2 * ways - 1, 8);
        UNROLL
        for (int k = 0; k < PAIRS_AMONG(ways); k++)
            add_column(&pairs[k], columns[pair_diagonal(k)], differences[k], lane);
        UNROLL
        for (int i = 0; i < ways; i++)
            add_column(&rows[i], row_sum(columns, i, ways), w[i], lane);
    }
    add_pair_products(rows, pairs, ways);
    store_blocks(vector, rows, ways, 8);
}

#endif
