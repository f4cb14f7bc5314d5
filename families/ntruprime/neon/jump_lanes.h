/* The vector operations of the inversion in Rq. avx2/jump_lanes.h is its twin. */
#ifndef NTRUPRIME_NEON_JUMP_LANES_H
#define NTRUPRIME_NEON_JUMP_LANES_H

#include "product8.h"

typedef int16x8_t jump_block;

enum {
    JUMP_LANES = 8,
    JUMP_WIDEST = INT32_MAX, /* the largest sum that wide_narrow takes */
    JUMP_RECIPROCAL = (int32_t)(((1LL << 31) + HALF_Q) / Q),
};

/* Bounds on its result, and on the matrix of jump_divsteps. A divstep keeps that within c if
 * 2 Q c / 2^16 + Q/2 <= c. */
#define JUMP_STEPPED (Q * 16384 / (32768 - Q) + 2)
#define JUMP_NARROWED(x) JUMP_BARRETT(x, JUMP_RECIPROCAL, 31)

#define block_load vld1q_s16
#define block_store vst1q_s16
#define block_add vaddq_s16
#define block_sub vsubq_s16
#define block_negate vnegq_s16

/* barrett_mul, by the same w in every lane. */
INLINE int16x8_t block_times(int16x8_t a, int16_t w, int16_t w_scaled)
{
    return barrett_mul(a, vdupq_n_s16(w), vdupq_n_s16(w_scaled));
}

/* In: below 3 HALF_Q. Out: centred. */
INLINE int16x8_t block_centre(int16x8_t a)
{
    uint16x8_t above = vcgtq_s16(a, vdupq_n_s16(HALF_Q)),
               below = vcltq_s16(a, vdupq_n_s16(-HALF_Q));
    return vmlaq_s16(a, vreinterpretq_s16_u16(vsubq_u16(above, below)), modulus());
}

INLINE wide_sum wide_plus(wide_sum a, wide_sum b)
{
    return (wide_sum){vaddq_s32(a.low, b.low), vaddq_s32(a.high, b.high)};
}

INLINE wide_sum wide_minus(wide_sum a, wide_sum b)
{
    return (wide_sum){vsubq_s32(a.low, b.low), vsubq_s32(a.high, b.high)};
}

/* sum + a * b[lane], or only the product if first. The switch folds away after inlining. */
INLINE wide_sum wide_mla_lane(wide_sum sum, int first, int16x8_t a, int16x8_t b, int lane)
{
#define JUMP_LANE(i)                                                  \
    case i:                                                           \
        if (first)                                                    \
            return (wide_sum){vmull_laneq_s16(vget_low_s16(a), b, i), \
                              vmull_high_laneq_s16(a, b, i)};         \
        return (wide_sum)                                             \
        {                                                             \
            vmlal_laneq_s16(sum.low, vget_low_s16(a), b, i),          \
                vmlal_high_laneq_s16(sum.high, a, b, i)               \
        }
    switch (lane) {
        JUMP_LANE(0);
        JUMP_LANE(1);
        JUMP_LANE(2);
        JUMP_LANE(3);
        JUMP_LANE(4);
        JUMP_LANE(5);
        JUMP_LANE(6);
    default:
        JUMP_LANE(7);
    }
#undef JUMP_LANE
}

/* sum mod Q, by Barrett's method. In: any sum. Out: within JUMP_NARROWED(|sum|). */
INLINE int16x8_t wide_narrow(wide_sum sum)
{
    int32x4_t reciprocal = vdupq_n_s32(JUMP_RECIPROCAL);
    int16x8_t quotient = vuzp1q_s16(vreinterpretq_s16_s32(vqrdmulhq_s32(sum.low, reciprocal)),
                                    vreinterpretq_s16_s32(vqrdmulhq_s32(sum.high, reciprocal)));
    int16x8_t low = vuzp1q_s16(vreinterpretq_s16_s32(sum.low), vreinterpretq_s16_s32(sum.high));
    return vmlsq_s16(low, quotient, modulus());
}

/* The sum over t < terms of in[6t + c] * row[c * terms + t]. */
INLINE wide_sum class_sum(const int16x8_t *in, const int16_t *row, int terms, int c)
{
    wide_sum sum = {0};
    UNROLL
    for (int t = 0; t < terms; t++) {
        int at = c * terms + t;
        sum = wide_mla_lane(sum, t == 0, in[6 * t + c], vld1q_s16(row + at / 8 * 8), at % 8);
    }
    return sum;
}

#endif
