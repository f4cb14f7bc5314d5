/* Arithmetic modulo MOD32_PRIME on four 32-bit lanes. Declare it first, and
 * MOD32_PRIME_INVERSE, its inverse modulo 2^32. */
#ifndef KEMRIG_NEON_MOD32_H
#define KEMRIG_NEON_MOD32_H

#include <arm_neon.h>

#include "compiler.h"

#ifdef RANGES_MODULUS
RANGES_MODULUS(MOD32_PRIME)
#endif

/* -MOD32_PRIME in every lane. Clang splits an mls, or an mla by a constant that it can see. */
INLINE int32x4_t mod32_minus_prime(void)
{
    int32x4_t prime = vdupq_n_s32(-MOD32_PRIME);
#ifdef __aarch64__
    __asm__("" : "+w"(prime));
#endif
    return prime;
}

/* a*w, by Barrett multiplication. In: any a. Out: at most (MOD32_PRIME/2)(1 + |a|/2^31). */
INLINE int32x4_t mod32_mul_lanes(int32x4_t a, int32x4_t w, int32x4_t w_scaled)
{
    int32x4_t quotient = vqrdmulhq_s32(a, w_scaled);
    return vmlaq_s32(vmulq_s32(a, w), quotient, mod32_minus_prime());
}

/* The same, for one constant and its companion. */
INLINE int32x4_t mod32_mul(int32x4_t a, int32x2_t w)
{
    int32x4_t quotient = vqrdmulhq_lane_s32(a, w, 1);
    return vmlaq_s32(vmulq_lane_s32(a, w, 0), quotient, mod32_minus_prime());
}

/* The same, for w = 1. */
INLINE int32x4_t mod32_reduce(int32x4_t a)
{
    int32_t one_scaled = ((INT64_C(1) << 31) + MOD32_PRIME / 2) / MOD32_PRIME;
    return vmlaq_s32(a, vqrdmulhq_n_s32(a, one_scaled), mod32_minus_prime());
}

/* (low, high)/2^32, narrowed to four lanes. Out: at most |x|/2^32 + MOD32_PRIME/2. */
INLINE int32x4_t mod32_montgomery(int64x2_t low, int64x2_t high)
{
    int32x4_t t = vuzp1q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high));
    t = vmulq_s32(t, vdupq_n_s32(MOD32_PRIME_INVERSE));
    low = vmlal_s32(low, vget_low_s32(t), vget_low_s32(mod32_minus_prime()));
    high = vmlal_high_s32(high, t, mod32_minus_prime());
    return vuzp2q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high));
}

#endif
