/* Good-Thomas, Rader and Bruun, for P = 761 and Q = 4591 (ePrint 2023/1580, section 4.4).
 *
 *   Z_Q[x]/(x^1632 - 1)
 *   Good-Thomas    x^16 = uvw, with u^17 = v^3 = w^2 = 1
 *   Rader-17       u = w17^i
 *   radix-(3, 2)   v = w3^j and w = +-1: 102 rings x^16 -+ c, with c = w17^i w3^j = r^4
 *   Cooley-Tukey   x^16 - c to x^8 -+ beta, with beta = r^2, for the 48 with i < 16
 *   Bruun          x^16 + c to x^8 +- alpha x^4 + beta, with alpha = sqrt(2) r, likewise
 *   products       96 weighted and 96 trinomial of size 8, and six weighted of size 16
 *
 * A polynomial is an array [i][j][sign][16]. Splitting transposes each group of eight rings, those
 * of rows 0 to 7 or 8 to 15 in one column, where it lies: a vector then holds one coefficient of
 * all eight.
 */
#include "fold.h"
#include "good_rader_bruun_tables.h"
#include "poly.h"
#include "rader17.h"
#include "transpose.h"

_Static_assert(P == 761, "the product must fit 1536 coefficients");

enum {
    GRB_BLOCK = 16,
    GRB_GROUPS = 6, /* of each sign */
    GRB_BINOMIAL = 0,
    GRB_TRINOMIAL = GRB_BLOCK,
};

/* Where block t of a polynomial lies. */
INLINE int grb_position(int t)
{
    return t % 17 * RADER17_ROW + (t % 3 * 2 + t % 2) * GRB_BLOCK;
}

/* Where a group of rings x^16 - c begins. Those of x^16 + c follow at GRB_TRINOMIAL. */
INLINE int grb_group(int group)
{
    return (group & 1) * 8 * RADER17_ROW + (group >> 1) * 2 * GRB_BLOCK;
}

INLINE void grb_load(int16x8_t v[8], const int16_t *a)
{
    UNROLL
    for (int k = 0; k < 8; k++)
        v[k] = vld1q_s16(a + k * RADER17_ROW);
}

INLINE void grb_store(int16_t *a, const int16x8_t v[8])
{
    UNROLL
    for (int k = 0; k < 8; k++)
        vst1q_s16(a + k * RADER17_ROW, v[k]);
}

INLINE void grb_load_transposed(int16x8_t v[16], const int16_t *a)
{
    UNROLL
    for (int half = 8; half >= 0; half -= 8) {
        grb_load(v + half, a + half);
        transpose_8x8(v + half);
    }
}

INLINE void grb_store_transposed(int16_t *a, int16x8_t v[16])
{
    UNROLL
    for (int half = 0; half < 16; half += 8) {
        transpose_8x8(v + half);
        grb_store(a + half, v + half);
    }
}

INLINE void grb_store_block(int16_t *a, int t, int16x8_t low, int16x8_t high)
{
    vst1q_s16(a + grb_position(t), low);
    vst1q_s16(a + grb_position(t) + 8, high);
}

INLINE void grb_clear_top(int16_t *a)
{
    UNROLL
    for (int t = PADDED / GRB_BLOCK; t < RADER17_SIZE / GRB_BLOCK; t++)
        grb_store_block(a, t, vdupq_n_s16(0), vdupq_n_s16(0));
}

NOINLINE void grb_good_thomas(int16_t *a, const int16_t *f)
{
    UNROLL
    for (int t = 0; t < PADDED / GRB_BLOCK; t++)
        grb_store_block(a, t, vld1q_s16(f + t * GRB_BLOCK), vld1q_s16(f + t * GRB_BLOCK + 8));
    grb_clear_top(a);
}

NOINLINE void grb_good_thomas_small(int16_t *a, const int8_t *g)
{
    UNROLL
    for (int t = 0; t < PADDED / GRB_BLOCK; t++) {
        int8x16_t block = vld1q_s8(g + t * GRB_BLOCK);
        grb_store_block(a, t, vmovl_s8(vget_low_s8(block)), vmovl_high_s8(block));
    }
    grb_clear_top(a);
}

NOINLINE void grb_rader17(int16_t *a)
{
    rader17_transform(a, rader17_forward, true, true);
}

/* Loads a row as v[j][sign][half], through the radix-2 layer. */
INLINE void grb_load_radix2(int16x8_t v[3][4], const int16_t *row)
{
    UNROLL
    for (int j = 0; j < 3; j++) {
        UNROLL
        for (int k = 0; k < 4; k++)
            v[j][k] = vld1q_s16(row + 32 * j + 8 * k);
        radix2_butterfly(&v[j][0], &v[j][2]);
        radix2_butterfly(&v[j][1], &v[j][3]);
    }
}

NOINLINE void grb_radix32(int16_t *a)
{
    ROLLED
    for (int16_t *row = a; row < a + RADER17_SIZE; row += RADER17_ROW) {
        int16x8_t v[3][4];
        grb_load_radix2(v, row);
        UNROLL
        for (int k = 0; k < 4; k++) {
            v[0][k] = shift_reduce(v[0][k]);
            radix3_butterfly(&v[0][k], &v[1][k], &v[2][k]);
            UNROLL
            for (int j = 0; j < 3; j++)
                vst1q_s16(row + 32 * j + 8 * k, v[j][k]);
        }
    }
}

NOINLINE void grb_cooley_tukey(int16_t *a)
{
    ROLLED
    for (int group = 0; group < GRB_GROUPS; group++) {
        int16_t *rings = a + grb_group(group) + GRB_BINOMIAL;
        lane_factor beta = lane_factor_load(grb_beta[group]);
        int16x8_t v[16];
        grb_load_transposed(v, rings);
        UNROLL
        for (int k = 0; k < 8; k++) {
            v[k] = barrett_reduce(v[k]);
            v[k + 8] = lane_factor_mul(v[k + 8], beta);
            radix2_butterfly(&v[k], &v[k + 8]);
        }
        grb_store(rings, v);
        grb_store(rings + 8, v + 8);
    }
}

NOINLINE void grb_bruun(int16_t *a)
{
    ROLLED
    for (int group = 0; group < GRB_GROUPS; group++) {
        int16_t *rings = a + grb_group(group) + GRB_TRINOMIAL;
        lane_factor alpha = lane_factor_load(grb_alpha[group]);
        lane_factor beta = lane_factor_load(grb_beta[group]);
        lane_factor alpha_beta = lane_factor_load(grb_alpha_beta[group]);
        int16x8_t v[16];
        grb_load_transposed(v, rings);
        UNROLL
        for (int k = 0; k < 8; k++)
            v[k] = barrett_reduce(v[k]);
        UNROLL
        for (int k = 0; k < 4; k++)
            bruun_butterfly(v + k, 4, alpha, beta, alpha_beta, beta);
        grb_store(rings, v);
        grb_store(rings + 8, v + 8);
    }
}

/* Each kind of product sets a to a*b/2^16. */
NOINLINE void grb_weighted_8x8(int16_t *a, const int16_t *b)
{
    ROLLED
    for (int ring = 0; ring < 2 * GRB_GROUPS; ring++) {
        int group = ring >> 1, minus = ring & 1, at = grb_group(group) + GRB_BINOMIAL + 8 * minus;
        int16x8_t x[8], y[8], product[8];
        grb_load(x, a + at);
        grb_load(y, b + at);
        product8_binomial(product, x, y,
                          lane_factor_load((minus ? grb_minus_beta : grb_beta)[group]));
        grb_store(a + at, product);
    }
}

NOINLINE void grb_trinomial_8x8(int16_t *a, const int16_t *b)
{
    ROLLED
    for (int ring = 0; ring < 2 * GRB_GROUPS; ring++) {
        int group = ring >> 1, minus = ring & 1, at = grb_group(group) + GRB_TRINOMIAL + 8 * minus;
        int16x8_t alpha = vld1q_s16(grb_trinomials[group][0]);
        int16x8_t x[8], y[8], product[8];
        grb_load(x, a + at);
        grb_load(y, b + at);
        product8_trinomial(product, x, y, minus ? vnegq_s16(alpha) : alpha,
                           vld1q_s16(grb_trinomials[group][1]));
        grb_store(a + at, product);
    }
}

/* The six rings of row 16, one to a lane. */
INLINE void grb_load_whole(int16x8_t v[16], const int16_t *row)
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
    grb_load_whole(diagonals + 16, b + 16 * RADER17_ROW);
    UNROLL
    for (int k = 1; k < 16; k++)
        diagonals[k] = lane_factor_mul(diagonals[16 + k], lane_factor_load(grb_whole_weights));
    grb_load_whole(x, row);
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

NOINLINE void grb_cooley_tukey_inverse(int16_t *a)
{
    ROLLED
    for (int group = 0; group < GRB_GROUPS; group++) {
        int16_t *rings = a + grb_group(group) + GRB_BINOMIAL;
        lane_factor over_beta = lane_factor_load(grb_over_beta[group]);
        int16x8_t v[16];
        grb_load(v, rings);
        grb_load(v + 8, rings + 8);
        UNROLL
        for (int k = 0; k < 8; k++) {
            radix2_butterfly(&v[k], &v[k + 8]);
            v[k] = shift_reduce(v[k]);
            v[k + 8] = lane_factor_mul(v[k + 8], over_beta);
        }
        grb_store_transposed(rings, v);
    }
}

NOINLINE void grb_bruun_inverse(int16_t *a)
{
    ROLLED
    for (int group = 0; group < GRB_GROUPS; group++) {
        int16_t *rings = a + grb_group(group) + GRB_TRINOMIAL;
        lane_factor over_alpha = lane_factor_load(grb_over_alpha[group]);
        lane_factor beta = lane_factor_load(grb_beta[group]);
        lane_factor over_alpha_beta = lane_factor_load(grb_over_alpha_beta[group]);
        int16x8_t v[16];
        grb_load(v, rings);
        grb_load(v + 8, rings + 8);
        UNROLL
        for (int k = 0; k < 4; k++)
            bruun_inverse(v + k, 4, over_alpha, beta, over_alpha_beta, beta);
        UNROLL
        for (int k = 0; k < 8; k++)
            v[k] = shift_reduce(v[k]);
        grb_store_transposed(rings, v);
    }
}

/* Out: 2881. */
NOINLINE void grb_radix32_inverse(int16_t *a)
{
    ROLLED
    for (int16_t *row = a; row < a + RADER17_SIZE; row += RADER17_ROW) {
        int16x8_t v[3][4];
        grb_load_radix2(v, row);
        UNROLL
        for (int k = 0; k < 4; k++) {
            radix3_butterfly(&v[0][k], &v[1][k], &v[2][k]);
            UNROLL
            for (int j = 0; j < 3; j++)
                vst1q_s16(row + 32 * j + 8 * k, barrett_reduce(v[(3 - j) % 3][k]));
        }
    }
}

NOINLINE void grb_rader17_inverse(int16_t *a)
{
    rader17_transform(a, rader17_backward, true, true);
}

NOINLINE void grb_good_thomas_inverse(int16_t *product, const int16_t *a)
{
    UNROLL
    for (int half = 0; half < 2; half++) {
        UNROLL
        for (int k = 0; k < PADDED / GRB_BLOCK; k++) {
            int t = half * PADDED / GRB_BLOCK + k;
            vst1q_s16(product + t * GRB_BLOCK, vld1q_s16(a + grb_position(t)));
            vst1q_s16(product + t * GRB_BLOCK + 8, vld1q_s16(a + grb_position(t) + 8));
        }
    }
}

static void grb_forward(int16_t *a)
{
    grb_rader17(a);
    grb_radix32(a);
    grb_cooley_tukey(a);
    grb_bruun(a);
}

/* h = f*b, for a transformed b. The plain product goes to scratch, which may be b. */
static void grb_multiply(int16_t *h, const int16_t *f, const int16_t *b, int16_t *scratch)
{
    int16_t a[RADER17_SIZE] ALIGNED;
    grb_good_thomas(a, f);
    grb_forward(a);
    grb_weighted_8x8(a, b);
    grb_trinomial_8x8(a, b);
    grb_weighted_16x16(a, b);
    grb_cooley_tukey_inverse(a);
    grb_bruun_inverse(a);
    grb_radix32_inverse(a);
    grb_rader17_inverse(a);
    grb_good_thomas_inverse(scratch, a);
    rq_fold(h, scratch);
}

void rq_mul(int16_t *h, const int16_t *f, const int16_t *g)
{
    int16_t b[RADER17_SIZE] ALIGNED;
    grb_good_thomas(b, g);
    grb_forward(b);
    grb_multiply(h, f, b, b);
}

void rq_mul_small(int16_t *h, const int16_t *f, const int8_t *g)
{
    int16_t b[RADER17_SIZE] ALIGNED;
    grb_good_thomas_small(b, g);
    grb_forward(b);
    grb_multiply(h, f, b, b);
}

void rq_mul_small_pair(int16_t *h0, int16_t *h1, const int16_t *f0, const int16_t *f1,
                       const int8_t *g)
{
    int16_t b[RADER17_SIZE] ALIGNED, product[2 * PADDED] ALIGNED;
    grb_good_thomas_small(b, g);
    grb_forward(b);
    grb_multiply(h0, f0, b, product);
    grb_multiply(h1, f1, b, product);
}
