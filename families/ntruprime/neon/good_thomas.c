/* Big by small multiplication with the Good-Thomas transform (ePrint 2023/1580, section 4.2).
 *
 * The product is found over the integers, by working modulo a prime that exceeds twice any of its
 * coefficients. A vector holds a block of four coefficients. For P = 653 and 761:
 *
 *   Z_prime[x] / (x^1536 - 1)
 *   x^4 = uw, u^3 = 1, w^128 = 1   block t goes to row t mod 3 and column t mod 128
 *   split:    u = each cube root of unity, and w^64 = +-1
 *   upper:    w^8 = each 16th root of unity
 *   lower:    w = each 128th root of unity
 *   products: 384 rings x^4 - c
 *
 * P = 1277 has 256 columns, for length 3072. The sizes between fit length 2048, which is a single
 * row of 512 columns. Their extra layers belong to the upper stage.
 *
 * `python -m tools.ranges` proves that nothing overflows, and prints each stage's bound.
 */
#include "good_thomas_rows.h"
#include "mod16.h"
#include "neon/good_thomas_tables.h"
#include "neon/mod32.h"
#include "poly.h"

_Static_assert(2 * PADDED <= GT_LENGTH, "each operand must fill at most half of the transform");

NOINLINE void good_thomas_widen(int16_t *wide, const int8_t *g)
{
    for (int i = 0; i < PADDED; i += 16) {
        int8x16_t bytes = vld1q_s8(g + i);
        vst1q_s16(wide + i, vmovl_s8(vget_low_s8(bytes)));
        vst1q_s16(wide + i + 8, vmovl_high_s8(bytes));
    }
}

INLINE int16x4_t good_thomas_input_block(const int16_t *f, int t)
{
    return 2 * PADDED == GT_LENGTH || 4 * t < PADDED ? vld1_s16(f + 4 * t) : vdup_n_s16(0);
}

/* Transforms one column, widening it. The cube root has 16 bits, so nothing needs reducing. */
INLINE void good_thomas_split_column(int32_t *column, const int16x4_t v[3])
{
    if (GT_ROWS == 1) {
        vst1q_s32(column, vmovl_s16(v[0]));
        return;
    }
    int16x4_t difference = vsub_s16(v[1], v[2]), root = vdup_n_s16(GT_CUBE_ROOT);
    vst1q_s32(column, vaddl_s16(v[0], vadd_s16(v[1], v[2])));
    vst1q_s32(column + 4 * GT_COLUMNS, vmlal_s16(vsubl_s16(v[0], v[2]), difference, root));
    vst1q_s32(column + 8 * GT_COLUMNS, vmlsl_s16(vsubl_s16(v[0], v[1]), difference, root));
}

/* Columns j and j + GT_HALF_ROW hold the blocks j + m * GT_HALF_ROW. Those of the top half are zero
 * and the others lie in different rows, so the first radix-2 layer only changes signs. */
NOINLINE void good_thomas_split(int32_t *a, const int16_t *f)
{
    UNROLL
    for (int residue = 0; residue < GT_ROWS; residue++) {
        for (int j = residue; j < GT_HALF_ROW; j += GT_ROWS) {
            int16x4_t plus[3], minus[3];
            UNROLL
            for (int m = 0; m < GT_ROWS; m++) {
                int row = (residue + m * GT_HALF_ROW) % GT_ROWS;
                plus[row] = good_thomas_input_block(f, j + m * GT_HALF_ROW);
                minus[row] = m & 1 ? vneg_s16(plus[row]) : plus[row];
            }
            good_thomas_split_column(a + 4 * j, plus);
            good_thomas_split_column(a + 4 * (j + GT_HALF_ROW), minus);
        }
    }
}

/* a = a*b / 2^32 in each ring x^4 - c, with one ring in each lane. */
NOINLINE void good_thomas_products(int32_t *a, const int32_t *b)
{
    for (int t = 0; t < GT_BLOCKS; t += 4) {
        int32x4_t c = vld1q_s32(gt_points + 2 * t), c_scaled = vld1q_s32(gt_points + 2 * t + 4);
        int32x4x4_t x = vld4q_s32(a + 4 * t), y = vld4q_s32(b + 4 * t), product;
        int32x4_t wrapped[4];
        UNROLL
        for (int i = 1; i < 4; i++)
            wrapped[i] = mod32_mul_lanes(x.val[i], c, c_scaled);
        UNROLL
        for (int k = 3; k >= 0; k--) {
            int64x2_t low = vmull_s32(vget_low_s32(x.val[k]), vget_low_s32(y.val[0]));
            int64x2_t high = vmull_high_s32(x.val[k], y.val[0]);
            UNROLL
            for (int i = 1; i < 4; i++) {
                int32x4_t factor = i <= k ? x.val[k - i] : wrapped[4 + k - i];
                low = vmlal_s32(low, vget_low_s32(factor), vget_low_s32(y.val[i]));
                high = vmlal_high_s32(high, factor, y.val[i]);
            }
            product.val[k] = mod32_montgomery(low, high);
        }
        vst4q_s32(a + 4 * t, product);
    }
}

/* The inverse of good_thomas_split_column, times GT_ROWS. */
INLINE void good_thomas_merge_column(int32x4_t v[3])
{
    if (GT_ROWS == 1)
        return;
    int32x4_t first = v[0], second = v[1], third = v[2];
    int32x4_t product = mod32_mul(vsubq_s32(third, second), vld1_s32(gt_cube_root));
    v[0] = vaddq_s32(first, vaddq_s32(second, third));
    v[1] = vaddq_s32(vsubq_s32(first, second), product);
    v[2] = vsubq_s32(vsubq_s32(first, third), product);
}

/* Undoes the split. Each column's blocks return to the places that the column occupies. */
NOINLINE void good_thomas_merge(int32_t *a)
{
    UNROLL
    for (int residue = 0; residue < GT_ROWS; residue++) {
        for (int j = residue; j < GT_HALF_ROW; j += GT_ROWS) {
            int32x4_t columns[2][3];
            UNROLL
            for (int row = 0; row < GT_ROWS; row++) {
                int32x4_t plus = vld1q_s32(a + 4 * (row * GT_COLUMNS + j));
                int32x4_t minus = vld1q_s32(a + 4 * (row * GT_COLUMNS + j + GT_HALF_ROW));
                columns[0][row] = vaddq_s32(plus, minus);
                columns[1][row] = vsubq_s32(plus, minus);
            }
            good_thomas_merge_column(columns[0]);
            good_thomas_merge_column(columns[1]);
            UNROLL
            for (int m = 0; m < 2 * GT_ROWS; m++) {
                int row = (residue + m * GT_HALF_ROW) % GT_ROWS;
                vst1q_s32(a + 4 * (j + m * GT_HALF_ROW), columns[m & 1][row]);
            }
        }
    }
}

/* Eight coefficients of the result. x^(P + i) = x^(i + 1) + x^i, so the top half is added twice,
 * once moved up by one place. The generator checks that scaling yields the exact integer. */
INLINE int16x8_t good_thomas_fold_vector(const int32_t *a, int32x4_t *previous_top)
{
    int16x8_t exact[2];
    int32x4_t quotient[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        int32x4_t top = vld1q_s32(a + P + 4 * i), moved = vextq_s32(*previous_top, top, 3);
        *previous_top = top;
        int32x4_t sum = vaddq_s32(vaddq_s32(vld1q_s32(a + 4 * i), top), moved);
        sum = mod32_mul(sum, vld1_s32(gt_scale));
        quotient[i] = vqdmulhq_n_s32(sum, ((INT64_C(1) << 43) + HALF_Q) / Q);
        exact[i] = vreinterpretq_s16_s32(sum);
    }
    int16x8_t rounded = vrshrn_high_n_s32(vrshrn_n_s32(quotient[0], 12), quotient[1], 12);
    return vmlsq_s16(vuzp1q_s16(exact[0], exact[1]), rounded, modulus());
}

/* h = the scaled product modulo x^P - x - 1 and Q, centred. */
NOINLINE void good_thomas_fold(int16_t *h, const int32_t *a)
{
    const int16x8_t zero = vdupq_n_s16(0);
    int32x4_t top = vdupq_n_s32(0);
    int i = 0;
    for (; i + 8 <= P; i += 8)
        vst1q_s16(h + i, good_thomas_fold_vector(a + i, &top));
    int16x8_t last = vextq_s16(zero, good_thomas_fold_vector(a + i, &top), P % 8);
    vst1q_s16(h + i, vextq_s16(last, zero, 8 - P % 8));
    for (i += 8; i < PADDED; i += 8)
        vst1q_s16(h + i, zero);
}

static void good_thomas_transform(int32_t *a, const int16_t *f)
{
    good_thomas_split(a, f);
    good_thomas_upper(a);
    good_thomas_lower(a);
}

static NOINLINE void good_thomas_multiply(int16_t *h, const int16_t *f,
                                          const int32_t *transformed_g)
{
    int32_t a[GT_LENGTH] ALIGNED;
    good_thomas_transform(a, f);
    good_thomas_products(a, transformed_g);
    good_thomas_lower_inverse(a);
    good_thomas_upper_inverse(a);
    good_thomas_merge(a);
    good_thomas_fold(h, a);
}

/* Both products borrow an output to hold g in 16 bits. */
void rq_mul_small(int16_t *h, const int16_t *f, const int8_t *g)
{
    int32_t b[GT_LENGTH] ALIGNED;
    good_thomas_widen(h, g);
    good_thomas_transform(b, h);
    good_thomas_multiply(h, f, b);
}

void rq_mul_small_pair(int16_t *h0, int16_t *h1, const int16_t *f0, const int16_t *f1,
                       const int8_t *g)
{
    int32_t b[GT_LENGTH] ALIGNED;
    good_thomas_widen(h0, g);
    good_thomas_transform(b, h0);
    good_thomas_multiply(h0, f0, b);
    good_thomas_multiply(h1, f1, b);
}
