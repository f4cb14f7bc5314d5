/* The Good-Rader-Bruun multiplier from its rings of size 16 down.
 *
 * Splitting transposes each group of eight rings, those of rows 0 to 7 or 8 to 15 in one column,
 * where it lies: a vector then holds one coefficient of all eight.
 */
#include "good_rader_bruun.h"
#include "neon/good_rader_bruun_tables.h"
#include "neon/transpose.h"

enum {
    RADER_BRUUN_GROUPS = 6, /* of each sign */
    RADER_BRUUN_BINOMIAL = 0,
    RADER_BRUUN_TRINOMIAL = GRB_BLOCK,
};

/* Where a group of rings x^16 - c begins. Those of x^16 + c follow at RADER_BRUUN_TRINOMIAL. */
INLINE int rader_bruun_group(int group)
{
    return (group & 1) * 8 * RADER17_ROW + (group >> 1) * 2 * GRB_BLOCK;
}

INLINE void rader_bruun_load(int16x8_t v[8], const int16_t *a)
{
    UNROLL
    for (int k = 0; k < 8; k++)
        v[k] = vld1q_s16(a + k * RADER17_ROW);
}

INLINE void rader_bruun_store(int16_t *a, const int16x8_t v[8])
{
    UNROLL
    for (int k = 0; k < 8; k++)
        vst1q_s16(a + k * RADER17_ROW, v[k]);
}

INLINE void rader_bruun_load_transposed(int16x8_t v[16], const int16_t *a)
{
    UNROLL
    for (int half = 8; half >= 0; half -= 8) {
        rader_bruun_load(v + half, a + half);
        transpose_8x8(v + half);
    }
}

INLINE void rader_bruun_store_transposed(int16_t *a, int16x8_t v[16])
{
    UNROLL
    for (int half = 0; half < 16; half += 8) {
        transpose_8x8(v + half);
        rader_bruun_store(a + half, v + half);
    }
}

/* In: within +-12100. Out: within +-6700. */
NOINLINE void grb_cooley_tukey(int16_t *a)
{
    ROLLED
    for (int group = 0; group < RADER_BRUUN_GROUPS; group++) {
        int16_t *rings = a + rader_bruun_group(group) + RADER_BRUUN_BINOMIAL;
        lane_factor beta = lane_factor_load(grb_beta[group]);
        int16x8_t v[16];
        rader_bruun_load_transposed(v, rings);
        UNROLL
        for (int k = 0; k < 8; k++) {
            v[k] = shift_reduce(v[k]);
            v[k + 8] = lane_factor_mul(v[k + 8], beta);
            radix2_butterfly(&v[k], &v[k + 8]);
        }
        rader_bruun_store(rings, v);
        rader_bruun_store(rings + 8, v + 8);
    }
}

/* In: within +-12100. Out: within +-8900. */
NOINLINE void grb_bruun(int16_t *a)
{
    ROLLED
    for (int group = 0; group < RADER_BRUUN_GROUPS; group++) {
        int16_t *rings = a + rader_bruun_group(group) + RADER_BRUUN_TRINOMIAL;
        lane_factor alpha = lane_factor_load(grb_alpha[group]);
        lane_factor beta = lane_factor_load(grb_beta[group]);
        lane_factor alpha_beta = lane_factor_load(grb_alpha_beta[group]);
        int16x8_t v[16];
        rader_bruun_load_transposed(v, rings);
        UNROLL
        for (int k = 0; k < 8; k++)
            v[k] = barrett_reduce(v[k]);
        UNROLL
        for (int k = 0; k < 4; k++)
            bruun_butterfly(v + k, 4, alpha, beta, alpha_beta, beta);
        rader_bruun_store(rings, v);
        rader_bruun_store(rings + 8, v + 8);
    }
}

/* Each kind of product sets a to a*b/2^16. */
NOINLINE void grb_weighted_8x8(int16_t *a, const int16_t *b)
{
    ROLLED
    for (int ring = 0; ring < 2 * RADER_BRUUN_GROUPS; ring++) {
        int group = ring >> 1, minus = ring & 1,
            at = rader_bruun_group(group) + RADER_BRUUN_BINOMIAL + 8 * minus;
        int16x8_t x[8], y[8], product[8];
        rader_bruun_load(x, a + at);
        rader_bruun_load(y, b + at);
        product8_binomial(product, x, y,
                          lane_factor_load((minus ? grb_minus_beta : grb_beta)[group]));
        rader_bruun_store(a + at, product);
    }
}

NOINLINE void grb_trinomial_8x8(int16_t *a, const int16_t *b)
{
    ROLLED
    for (int ring = 0; ring < 2 * RADER_BRUUN_GROUPS; ring++) {
        int group = ring >> 1, minus = ring & 1,
            at = rader_bruun_group(group) + RADER_BRUUN_TRINOMIAL + 8 * minus;
        int16x8_t alpha = vld1q_s16(grb_trinomials[group][0]);
        int16x8_t x[8], y[8], product[8];
        rader_bruun_load(x, a + at);
        rader_bruun_load(y, b + at);
        product8_trinomial(product, x, y, minus ? vnegq_s16(alpha) : alpha,
                           vld1q_s16(grb_trinomials[group][1]));
        rader_bruun_store(a + at, product);
    }
}

/* The six rings of row 16, one to a lane. */
INLINE void rader_bruun_load_whole(int16x8_t v[16], const int16_t *row)
{
    UNROLL
    for (int half = 0; half < 16; half += 8) {
        UNROLL
        for (int k = 0; k < 8; k++)
            v[half + k] =
                k < 6 ? barrett_reduce(vld1q_s16(row + k * GRB_BLOCK + half)) : vdupq_n_s16(0);
        transpose_8x8(v + half);
    }
}

/* Doubles its products, as the inverse butterflies double the others. */
NOINLINE void grb_weighted_16x16(int16_t *a, const int16_t *b)
{
    int16_t *row = a + 16 * RADER17_ROW;
    int16x8_t x[16], diagonals[32], product[16];
    rader_bruun_load_whole(diagonals + 16, b + 16 * RADER17_ROW);
    UNROLL
    for (int k = 1; k < 16; k++)
        diagonals[k] = lane_factor_mul(diagonals[16 + k], lane_factor_load(grb_whole_weights));
    rader_bruun_load_whole(x, row);
    ROLLED
    for (int k = 0; k < 16; k++) {
        wide_sum sum = wide_mul(x[0], diagonals[16 + k]);
        UNROLL
        for (int i = 1; i < 16; i++)
            sum = wide_mla(sum, x[i], diagonals[16 + k - i]);
        product[k] = vshlq_n_s16(wide_reduce(sum), 1);
    }
    UNROLL
    for (int half = 0; half < 16; half += 8) {
        transpose_8x8(product + half);
        UNROLL
        for (int k = 0; k < 6; k++)
            vst1q_s16(row + k * GRB_BLOCK + half, barrett_reduce(product[half + k]));
    }
}

/* Both inverse butterflies double. In: within +-9800. Out: within +-6008. */
NOINLINE void grb_cooley_tukey_inverse(int16_t *a)
{
    ROLLED
    for (int group = 0; group < RADER_BRUUN_GROUPS; group++) {
        int16_t *rings = a + rader_bruun_group(group) + RADER_BRUUN_BINOMIAL;
        lane_factor over_beta = lane_factor_load(grb_over_beta[group]);
        int16x8_t v[16];
        rader_bruun_load(v, rings);
        rader_bruun_load(v + 8, rings + 8);
        UNROLL
        for (int k = 0; k < 8; k++) {
            radix2_butterfly(&v[k], &v[k + 8]);
            v[k] = shift_reduce(v[k]);
            v[k + 8] = lane_factor_mul(v[k + 8], over_beta);
        }
        rader_bruun_store_transposed(rings, v);
    }
}

NOINLINE void grb_bruun_inverse(int16_t *a)
{
    ROLLED
    for (int group = 0; group < RADER_BRUUN_GROUPS; group++) {
        int16_t *rings = a + rader_bruun_group(group) + RADER_BRUUN_TRINOMIAL;
        lane_factor over_alpha = lane_factor_load(grb_over_alpha[group]);
        lane_factor beta = lane_factor_load(grb_beta[group]);
        lane_factor over_alpha_beta = lane_factor_load(grb_over_alpha_beta[group]);
        int16x8_t v[16];
        rader_bruun_load(v, rings);
        rader_bruun_load(v + 8, rings + 8);
        UNROLL
        for (int k = 0; k < 4; k++)
            bruun_inverse(v + k, 4, over_alpha, beta, over_alpha_beta, beta);
        UNROLL
        for (int k = 0; k < 8; k++)
            v[k] = shift_reduce(v[k]);
        rader_bruun_store_transposed(rings, v);
    }
}
