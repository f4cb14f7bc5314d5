/* One split of a Hankel product by transposed Toom-Cook, in 3, 4 or 5 ways, modulo 2^16.
 *
 * Transposition turns interpolation into a step on the matrix. For each point, the blocks of the
 * matrix are combined by the coefficients of the polynomial that vanishes at every other point.
 * Lagrange's denominators go into the vector's weights, all but a power of 2 that stays in the
 * result. So nothing here divides, and every lane is exact. */
#ifndef NTRU_SIMD_TOOM_H
#define NTRU_SIMD_TOOM_H

#include "hankel.h"

/* Blocks of scratch: the vectors, then the matrices, of which the first two overlap. */
#define TOOM_SCRATCH(ways) (3 * (2 * (ways) - 1) - 1)

INLINE int toom_matrix_block(int point)
{
    return point == AT_ZERO ? 0 : 2 * point - 1;
}

/* Applies the factor bx - a of the point a/b, or for degree 2 that of a pair, b^2 x^2 - a^2.
 * Writes `count` values, from count + degree. */
INLINE void apply_factor(simd_u16 *to, const simd_u16 *from, int count, const int8_t point[2],
                         int degree)
{
    int a = degree == 2 ? point[0] * point[0] : point[0];
    int b = degree == 2 ? point[1] * point[1] : point[1];
    UNROLL
    for (int j = 0; j < count; j++)
        to[j] = add_multiple(times_constant(from[j + degree], b), -a, from[j]);
}

/* Applies the factors of all pairs but the one at `skipped`, in place, to `count` values. */
INLINE void apply_pairs(simd_u16 *c, int count, int ways, int skipped)
{
    UNROLL
    for (int point = AT_PAIRS; point < 2 * ways - 1; point += 2) {
        if (point != skipped) {
            count -= 2;
            apply_factor(c, c, count, toom_points[ways - 3][point], 2);
        }
    }
}

/* One vector of every block. The factor of 0 drops the first block, and that of infinity the
 * last. */
INLINE void toom_split_matrix(uint16_t *parts, const uint16_t *t, int ways, int block)
{
    const int8_t(*points)[2] = toom_points[ways - 3];
    simd_u16 c[2 * TOOM_MOST_WAYS], inner[2 * TOOM_MOST_WAYS - 3], values[3];
    load_blocks(c, t, 2 * ways, block);
    apply_factor(inner, c + 1, 2 * ways - 3, points[AT_SINGLE], 1);

    apply_pairs(c, 2 * ways, ways, 0);
    store_blocks(parts + toom_matrix_block(AT_SINGLE) * block, c + 1, 2, block);
    apply_factor(values, c, 3, points[AT_SINGLE], 1);
    store_blocks(parts, values, 3, block);

    UNROLL
    for (int pair = AT_PAIRS; pair < 2 * ways - 1; pair += 2) {
        UNROLL
        for (int j = 0; j < 2 * ways - 3; j++)
            c[j] = inner[j];
        apply_pairs(c, 2 * ways - 3, ways, pair);
        UNROLL
        for (int k = 0; k < 2; k++) {
            apply_factor(values, c, 2, points[pair + 1 - k], 1);
            store_blocks(parts + toom_matrix_block(pair + k) * block, values, 2, block);
        }
    }
}

INLINE void toom_split_vector(uint16_t *parts, const uint16_t *vector, int ways, int block)
{
    simd_u16 w[TOOM_MOST_WAYS], values[2 * TOOM_MOST_WAYS - 1];
    load_blocks(w, vector, ways, block);
    toom_evaluate(values, w, ways);
    UNROLL
    for (int point = 0; point < 2 * ways - 1; point++)
        values[point] = times_constant(values[point], toom_weights[ways - 3][point]);
    store_blocks(parts, values, 2 * ways - 1, block);
}

/* The transpose of evaluation: row i is the sum of each product times its point's i-th power. */
INLINE void toom_join(uint16_t *out, const uint16_t *products, int ways, int block)
{
    simd_u16 p[2 * TOOM_MOST_WAYS - 1], rows[TOOM_MOST_WAYS];
    load_blocks(p, products, 2 * ways - 1, block);
    UNROLL
    for (int i = 0; i < ways; i++) {
        rows[i] = times_constant(p[AT_SINGLE], toom_power(ways, AT_SINGLE, i));
        UNROLL
        for (int pair = AT_PAIRS; pair < 2 * ways - 1; pair += 2) {
            simd_u16 both = add_multiple(p[pair], i & 1 ? -1 : 1, p[pair + 1]);
            rows[i] = add_multiple(rows[i], toom_power(ways, pair, i), both);
        }
    }
    rows[0] += p[AT_ZERO];
    rows[ways - 1] += p[AT_INFINITY];
    store_blocks(out, rows, ways, block);
}

/* A Hankel product of size ways * block, times 2^TOOM_<ways>_LOST_BITS, from 2*ways - 1 of size
 * `block`. */
INLINE void toom_product(uint16_t *restrict w, const uint16_t *restrict t,
                         uint16_t *restrict scratch, int ways, int block, hankel_product *inner)
{
    uint16_t *matrices = scratch + (2 * ways - 1) * block;
    ROLLED
    for (int i = 0; i < block; i += SIMD_LANES)
        toom_split_matrix(matrices + i, t + i, ways, block);
    ROLLED
    for (int i = 0; i < block; i += SIMD_LANES)
        toom_split_vector(scratch + i, w + i, ways, block);
    UNROLL
    for (int point = 0; point < 2 * ways - 1; point++)
        inner(scratch + point * block, matrices + toom_matrix_block(point) * block);
    ROLLED
    for (int i = 0; i < block; i += SIMD_LANES)
        toom_join(w + i, scratch + i, ways, block);
}

#endif
