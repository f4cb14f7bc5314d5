/* Good-Thomas, Rader and Bruun, for P = 761 and Q = 4591 (ePrint 2023/1580, section 4.4).
 *
 *   Z_Q[x]/(x^1632 - 1)
 *   Good-Thomas    x^16 = uvw, with u^17 = v^3 = w^2 = 1
 *   Rader-17       u = w17^i
 *   radix-(3, 2)   v = w3^j and w = +-1: 102 rings x^16 -+ c, with c = w17^i w3^j = r^4
 *   Cooley-Tukey   x^16 - c to x^8 -+ beta, with beta = r^2, for the 48 with i < 16
 *   Bruun          x^16 + c to x^8 +- alpha x^4 + beta, with alpha = sqrt(2) r, likewise
 *   products       96 weighted and 96 trinomial of size 8, and six weighted of size 16
 */
#include "good_rader_bruun.h"

#include "fold.h"
#include "neon/good_rader_bruun_tables.h"
#include "poly.h"

_Static_assert(P == 761, "the product must fit 1536 coefficients");

/* Where block t of a polynomial lies. */
INLINE int rader_bruun_position(int t)
{
    return t % 17 * RADER17_ROW + (t % 3 * 2 + t % 2) * GRB_BLOCK;
}

INLINE void rader_bruun_store_block(int16_t *a, int t, int16x8_t low, int16x8_t high)
{
    vst1q_s16(a + rader_bruun_position(t), low);
    vst1q_s16(a + rader_bruun_position(t) + 8, high);
}

INLINE void rader_bruun_clear_top(int16_t *a)
{
    UNROLL
    for (int t = PADDED / GRB_BLOCK; t < RADER17_SIZE / GRB_BLOCK; t++)
        rader_bruun_store_block(a, t, vdupq_n_s16(0), vdupq_n_s16(0));
}

NOINLINE void grb_good_thomas(int16_t *a, const int16_t *f)
{
    UNROLL
    for (int t = 0; t < PADDED / GRB_BLOCK; t++)
        rader_bruun_store_block(a, t, vld1q_s16(f + t * GRB_BLOCK),
                                vld1q_s16(f + t * GRB_BLOCK + 8));
    rader_bruun_clear_top(a);
}

NOINLINE void grb_good_thomas_small(int16_t *a, const int8_t *g)
{
    UNROLL
    for (int t = 0; t < PADDED / GRB_BLOCK; t++) {
        int8x16_t block = vld1q_s8(g + t * GRB_BLOCK);
        rader_bruun_store_block(a, t, vmovl_s8(vget_low_s8(block)), vmovl_high_s8(block));
    }
    rader_bruun_clear_top(a);
}

/* In: within +-HALF_Q. */
NOINLINE void grb_rader17(int16_t *a)
{
    ROLLED
    for (int i = 0; i < RADER17_ROW; i += 8)
        rader17_column(a + i, grb_rader, true, true);
}

/* Loads a row as v[j][sign][half], through the radix-2 layer. */
INLINE void rader_bruun_load_radix2(int16x8_t v[3][4], const int16_t *row)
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

/* In: within +-9000. Out: within +-12100. */
NOINLINE void grb_radix32(int16_t *a)
{
    ROLLED
    for (int16_t *row = a; row < a + RADER17_SIZE; row += RADER17_ROW) {
        int16x8_t v[3][4];
        rader_bruun_load_radix2(v, row);
        UNROLL
        for (int k = 0; k < 4; k++) {
            UNROLL
            for (int j = 0; j < 3; j++)
                v[j][k] = shift_reduce(v[j][k]);
            radix3_butterfly(&v[0][k], &v[1][k], &v[2][k]);
            UNROLL
            for (int j = 0; j < 3; j++)
                vst1q_s16(row + 32 * j + 8 * k, v[j][k]);
        }
    }
}

/* Out: within +-2881. */
NOINLINE void grb_radix32_inverse(int16_t *a)
{
    ROLLED
    for (int16_t *row = a; row < a + RADER17_SIZE; row += RADER17_ROW) {
        int16x8_t v[3][4];
        rader_bruun_load_radix2(v, row);
        UNROLL
        for (int k = 0; k < 4; k++) {
            radix3_butterfly(&v[0][k], &v[1][k], &v[2][k]);
            UNROLL
            for (int j = 0; j < 3; j++)
                vst1q_s16(row + 32 * j + 8 * k, barrett_reduce(v[(3 - j) % 3][k]));
        }
    }
}

/* Also undoes every factor. Out: within +-9300. */
NOINLINE void grb_rader17_inverse(int16_t *a)
{
    ROLLED
    for (int i = 0; i < RADER17_ROW; i += 8)
        rader17_column(a + i, grb_rader_inverse, true, true);
}

NOINLINE void grb_good_thomas_inverse(int16_t *product, const int16_t *a)
{
    UNROLL
    for (int half = 0; half < 2; half++) {
        UNROLL
        for (int k = 0; k < PADDED / GRB_BLOCK; k++) {
            int t = half * PADDED / GRB_BLOCK + k;
            vst1q_s16(product + t * GRB_BLOCK, vld1q_s16(a + rader_bruun_position(t)));
            vst1q_s16(product + t * GRB_BLOCK + 8, vld1q_s16(a + rader_bruun_position(t) + 8));
        }
    }
}

static void rader_bruun_forward(int16_t *a)
{
    grb_rader17(a);
    grb_radix32(a);
    grb_cooley_tukey(a);
    grb_bruun(a);
}

/* h = f*b, for a transformed b. The plain product goes to scratch, which may be b. */
static void rader_bruun_multiply(int16_t *h, const int16_t *f, const int16_t *b, int16_t *scratch)
{
    int16_t a[RADER17_SIZE] ALIGNED;
    grb_good_thomas(a, f);
    rader_bruun_forward(a);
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
    rader_bruun_forward(b);
    rader_bruun_multiply(h, f, b, b);
}

void rq_mul_small(int16_t *h, const int16_t *f, const int8_t *g)
{
    int16_t b[RADER17_SIZE] ALIGNED;
    grb_good_thomas_small(b, g);
    rader_bruun_forward(b);
    rader_bruun_multiply(h, f, b, b);
}

void rq_mul_small_pair(int16_t *h0, int16_t *h1, const int16_t *f0, const int16_t *f1,
                       const int8_t *g)
{
    int16_t b[RADER17_SIZE] ALIGNED, product[2 * PADDED] ALIGNED;
    grb_good_thomas_small(b, g);
    rader_bruun_forward(b);
    rader_bruun_multiply(h0, f0, b, product);
    rader_bruun_multiply(h1, f1, b, product);
}
