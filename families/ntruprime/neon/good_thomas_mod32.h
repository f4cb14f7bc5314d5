/* Arithmetic modulo GT_PRIME on four 32-bit lanes. */
#ifndef NTRUPRIME_NEON_GOOD_THOMAS_MOD32_H
#define NTRUPRIME_NEON_GOOD_THOMAS_MOD32_H

#include <arm_neon.h>

#include "compiler.h"
#include "good_thomas_tables.h"

#ifdef RANGES_MODULUS
RANGES_MODULUS(GT_PRIME)
#endif

/* -GT_PRIME in every lane. Clang splits an mls, or an mla by a constant that it can see. */
INLINE int32x4_t gt_minus_prime(void)
{
    int32x4_t prime = vdupq_n_s32(-GT_PRIME);
#ifdef __aarch64__
    __asm__("" : "+w"(prime));
#endif
    return prime;
}

/* a*w, by Barrett multiplication. In: any a. Out: at most (GT_PRIME/2)(1 + |a|/2^31). */
INLINE int32x4_t gt_mul_lanes(int32x4_t a, int32x4_t w, int32x4_t w_scaled)
{
    int32x4_t quotient = vqrdmulhq_s32(a, w_scaled);
    return vmlaq_s32(vmulq_s32(a, w), quotient, gt_minus_prime());
}

/* The same, for one constant and its companion. */
INLINE int32x4_t gt_mul(int32x4_t a, int32x2_t w)
{
    int32x4_t quotient = vqrdmulhq_lane_s32(a, w, 1);
    return vmlaq_s32(vmulq_lane_s32(a, w, 0), quotient, gt_minus_prime());
}

/* The same, for w = 1. */
INLINE int32x4_t gt_reduce(int32x4_t a)
{
    return vmlaq_s32(a, vqrdmulhq_n_s32(a, gt_one[1]), gt_minus_prime());
}

/* (low, high)/2^32, narrowed to four lanes. Out: at most |x|/2^32 + GT_PRIME/2. */
INLINE int32x4_t gt_montgomery(int64x2_t low, int64x2_t high)
{
    int32x4_t t = vuzp1q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high));
    t = vmulq_s32(t, vdupq_n_s32(GT_PRIME_INVERSE));
    low = vmlal_s32(low, vget_low_s32(t), vget_low_s32(gt_minus_prime()));
    high = vmlal_high_s32(high, t, gt_minus_prime());
    return vuzp2q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high));
}

#endif
