/* What the two Rader multipliers share: transforms of sizes 17 and 3 modulo 4591.
 *
 * Rader's order turns the size-17 transform into a cyclic convolution of length 16 with constants.
 * Additions alone split that along
 *     z^16 - 1 = (z^8 + 1)(z^4 + 1)(z^2 + 1)(z^2 - 1),
 * and Karatsuba's trick for Toeplitz matrices leaves 9 + 3 + 1 + 1 blocks of size 2x2. Their 56
 * products are summed in 32 bits, so that an output costs one Montgomery reduction.
 */
#ifndef NTRUPRIME_NEON_RADER17_H
#define NTRUPRIME_NEON_RADER17_H

#include <stdbool.h>

#include "product8.h"
#include "rader17_tables.h"

_Static_assert(Q == 4591, "the roots of unity are those of 4591");

enum {
    RADER17_ROWS = 17,
    RADER17_ROW = 96, /* coefficients in a row */
    RADER17_SIZE = RADER17_ROWS * RADER17_ROW,
    OMEGA_3 = -311,
};

/* (a0, a1, a2) <- (a0 + w^j a1 + w^2j a2 for j < 3), where w = OMEGA_3. Exchanging a1 and a2 gives
 * three times the inverse. In: B. Out: 3B for a0, and 2B plus a barrett_mul for the others. */
INLINE void radix3_butterfly(int16x8_t *a0, int16x8_t *a1, int16x8_t *a2)
{
    int16x8_t x0 = *a0, x1 = *a1, x2 = *a2;
    int16x8_t turned = lane_factor_mul(vsubq_s16(x1, x2), LANE_FACTOR(OMEGA_3));
    *a0 = vaddq_s16(vaddq_s16(x0, x1), x2);
    *a1 = vaddq_s16(vsubq_s16(x0, x2), turned);
    *a2 = vsubq_s16(vsubq_s16(x0, x1), turned);
}

/* (a, b) <- (a + b, a - b). */
INLINE void radix2_butterfly(int16x8_t *a, int16x8_t *b)
{
    int16x8_t difference = vsubq_s16(*a, *b);
    *a = vaddq_s16(*a, *b);
    *b = difference;
}

/* The diagonals of a 2x2 Toeplitz matrix from the top right, then the transform's scale. */
typedef int16_t rader17_block[4];

#define RADER17_MUL(a, constants, lane)                           \
    ((wide_sum){vmull_lane_s16(vget_low_s16(a), constants, lane), \
                vmull_high_lane_s16(a, constants, lane)})
#define RADER17_MLA(sum, a, constants, lane)                                 \
    ((wide_sum){vmlal_lane_s16((sum).low, vget_low_s16(a), constants, lane), \
                vmlal_high_lane_s16((sum).high, a, constants, lane)})

INLINE wide_sum wide_add(wide_sum a, wide_sum b)
{
    return (wide_sum){vaddq_s32(a.low, b.low), vaddq_s32(a.high, b.high)};
}

INLINE wide_sum wide_sub(wide_sum a, wide_sum b)
{
    return (wide_sum){vsubq_s32(a.low, b.low), vsubq_s32(a.high, b.high)};
}

/* y = block * x. */
INLINE void rader17_mul2(wide_sum y[2], const int16x8_t x[2], const rader17_block block)
{
    int16x4_t t = vld1_s16(block);
    y[0] = RADER17_MUL(x[0], t, 1);
    y[1] = RADER17_MUL(x[0], t, 2);
    y[0] = RADER17_MLA(y[0], x[1], t, 0);
    y[1] = RADER17_MLA(y[1], x[1], t, 1);
}

/* y += block * x. */
INLINE void rader17_mla2(wide_sum y[2], const int16x8_t x[2], const rader17_block block)
{
    int16x4_t t = vld1_s16(block);
    y[0] = RADER17_MLA(y[0], x[0], t, 1);
    y[1] = RADER17_MLA(y[1], x[0], t, 2);
    y[0] = RADER17_MLA(y[0], x[1], t, 0);
    y[1] = RADER17_MLA(y[1], x[1], t, 1);
}

/* y = start + T x for a 4x4 Toeplitz matrix T, where start may be null. With M on T's diagonal, A
 * above it and B below, the halves of T x are M (x0 + x1) + (A - M) x1 and M (x0 + x1) + (B - M)
 * x0.
 */
INLINE void rader17_mul4(wide_sum y[4], const wide_sum *start, const int16x8_t x[4],
                         const rader17_block blocks[3])
{
    int16x8_t sum[2] = {vaddq_s16(x[0], x[2]), vaddq_s16(x[1], x[3])};
    wide_sum shared[2];
    rader17_mul2(shared, sum, blocks[0]);
    UNROLL
    for (int k = 0; k < 4; k++)
        y[k] = start ? wide_add(start[k], shared[k % 2]) : shared[k % 2];
    rader17_mla2(y, x + 2, blocks[1]);
    rader17_mla2(y + 2, x, blocks[2]);
}

/* The convolution modulo z^8 + 1, by the same trick twice. */
INLINE void rader17_negacyclic(int16x8_t y[8], const int16x8_t x[8], const rader17_block blocks[9])
{
    int16x8_t sum[4];
    wide_sum shared[4], half[4];
    UNROLL
    for (int k = 0; k < 4; k++)
        sum[k] = vaddq_s16(x[k], x[k + 4]);
    rader17_mul4(shared, 0, sum, blocks);
    UNROLL
    for (int h = 0; h < 2; h++) {
        rader17_mul4(half, shared, x + 4 - 4 * h, blocks + 3 + 3 * h);
        UNROLL
        for (int k = 0; k < 4; k++)
            y[4 * h + k] = wide_reduce(half[k]);
    }
}

/* The convolution modulo z^8 - 1, in place, plus row 0 if that is read. Stores row 0 if that is
 * written. */
INLINE void rader17_cyclic(int16x8_t x[8], int16_t *row0, const rader17_block blocks[5],
                           bool read_row0, bool write_row0)
{
    UNROLL
    for (int k = 0; k < 4; k++)
        radix2_butterfly(&x[k], &x[k + 4]);
    UNROLL
    for (int k = 0; k < 2; k++)
        radix2_butterfly(&x[k], &x[k + 2]);

    wide_sum cyclic2[2], negacyclic2[2], negacyclic4[4], total;
    int16x4_t last = vld1_s16(blocks[4]);
    if (read_row0) {
        int16x8_t first = vld1q_s16(row0);
        cyclic2[0] = cyclic2[1] = total = RADER17_MUL(first, last, 3);
        total = RADER17_MLA(total, x[0], last, 3);
        rader17_mla2(cyclic2, x, blocks[4]);
    } else {
        total = RADER17_MUL(x[0], last, 3);
        rader17_mul2(cyclic2, x, blocks[4]);
    }
    if (write_row0)
        vst1q_s16(row0, wide_reduce(RADER17_MLA(total, x[1], last, 3)));
    rader17_mul2(negacyclic2, x + 2, blocks[3]);
    rader17_mul4(negacyclic4, 0, x + 4, blocks);
    UNROLL
    for (int k = 0; k < 4; k++) {
        wide_sum cyclic4 = k < 2 ? wide_add(cyclic2[k], negacyclic2[k])
                                 : wide_sub(cyclic2[k - 2], negacyclic2[k - 2]);
        x[k] = wide_reduce(wide_add(cyclic4, negacyclic4[k]));
        x[k + 4] = wide_reduce(wide_sub(cyclic4, negacyclic4[k]));
    }
}

/* Transforms the 17 rows of a in place, by rader17_forward or rader17_backward. A truncated
 * transform takes row 0 as zero, or leaves it unwritten. In: 4095. Out: below 10000. */
INLINE void rader17_transform(int16_t *a, const rader17_block blocks[14], bool read_row0,
                              bool write_row0)
{
    ROLLED
    for (int16_t *column = a; column < a + RADER17_ROW; column += 8) {
        int16x8_t even[8], odd[8], signed_part[8];
        UNROLL
        for (int k = 0; k < 8; k++) {
            int row = rader17_order[(16 - k) % 16];
            even[k] = vld1q_s16(column + row * RADER17_ROW);
            odd[k] = vld1q_s16(column + (17 - row) * RADER17_ROW);
            radix2_butterfly(&even[k], &odd[k]);
        }
        rader17_cyclic(even, column, blocks + 9, read_row0, write_row0);
        rader17_negacyclic(signed_part, odd, blocks);
        UNROLL
        for (int k = 0; k < 8; k++) {
            int row = rader17_order[k];
            vst1q_s16(column + row * RADER17_ROW, vaddq_s16(even[k], signed_part[k]));
            vst1q_s16(column + (17 - row) * RADER17_ROW, vsubq_s16(even[k], signed_part[k]));
        }
    }
}

#endif
