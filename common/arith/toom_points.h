/* Toom-Cook's evaluation modulo 2^16, in 3, 4 or 5 ways, on Neon or AVX2. Lanes may wrap. */
#ifndef KEMRIG_TOOM_POINTS_H
#define KEMRIG_TOOM_POINTS_H

#include "simd.h"
#include "toom_tables.h"

enum { TOOM_MOST_WAYS = 5 };
enum { AT_ZERO, AT_INFINITY, AT_SINGLE, AT_PAIRS }; /* places in toom_points */

/* The first vectors of `count` blocks. */
INLINE void load_blocks(simd_u16 *to, const uint16_t *from, int count, int block)
{
    UNROLL
    for (int i = 0; i < count; i++)
        to[i] = simd_load16(from + i * block);
}

INLINE void store_blocks(uint16_t *to, const simd_u16 *from, int count, int block)
{
    UNROLL
    for (int i = 0; i < count; i++)
        simd_store16(to + i * block, from[i]);
}

INLINE simd_u16 times_constant(simd_u16 x, int c)
{
    return c == 1 ? x : x * (uint16_t)c;
}

/* sum + c*x. */
INLINE simd_u16 add_multiple(simd_u16 sum, int c, simd_u16 x)
{
    if (c == 0)
        return sum;
    return c < 0 ? sum - times_constant(x, -c) : sum + times_constant(x, c);
}

/* a^i b^(ways - 1 - i), for the point a/b. */
INLINE int toom_power(int ways, int point, int i)
{
    int power = 1;
    UNROLL
    for (int k = 0; k < ways - 1; k++)
        power *= toom_points[ways - 3][point][k >= i];
    return power;
}

/* The terms first, first + step, ... of a value at a point. */
INLINE simd_u16 toom_terms(const simd_u16 *w, int ways, int point, int first, int step)
{
    simd_u16 sum = times_constant(w[first], toom_power(ways, point, first));
    UNROLL
    for (int j = first + step; j < ways; j += step)
        sum = add_multiple(sum, toom_power(ways, point, j), w[j]);
    return sum;
}

/* The 2 * ways - 1 values of the polynomial w. */
INLINE void toom_evaluate(simd_u16 *values, const simd_u16 *w, int ways)
{
    values[AT_ZERO] = w[0];
    values[AT_INFINITY] = w[ways - 1];
    values[AT_SINGLE] = toom_terms(w, ways, AT_SINGLE, 0, 1);
    UNROLL
    for (int pair = AT_PAIRS; pair < 2 * ways - 1; pair += 2) {
        simd_u16 even = toom_terms(w, ways, pair, 0, 2), odd = toom_terms(w, ways, pair, 1, 2);
        values[pair] = even + odd;
        values[pair + 1] = even - odd;
    }
}

#endif
