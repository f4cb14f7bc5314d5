/* Arithmetic modulo Q on eight 16-bit lanes. */
#ifndef NTRUPRIME_NEON_MOD16_H
#define NTRUPRIME_NEON_MOD16_H

#include <arm_neon.h>

#include "compiler.h"
#include "simd/mod16_constants.h"

/* Q in every lane, hidden so that the compiler keeps it in a register and keeps each mls whole. */
INLINE int16x8_t modulus(void)
{
    int16x8_t q = vdupq_n_s16(Q);
#ifdef __aarch64__
    __asm__("" : "+w"(q));
#endif
    return q;
}

/* a*w mod Q. In: any a, |w| <= HALF_Q. Out: at most (Q/2)(1 + |a|/2^15), so below Q.
 * Both products wrap modulo 2^16; their difference is exact. */
INLINE int16x8_t barrett_mul(int16x8_t a, int16x8_t w, int16x8_t w_scaled)
{
    int16x8_t low = vmulq_s16(a, w);
#if defined(__aarch64__) && defined(__clang__)
    __asm__("" : "+w"(low)); /* or the mls becomes three steps */
#endif
    return vmlsq_s16(low, vqrdmulhq_s16(a, w_scaled), modulus());
}

/* sum + a*w and sum - a*w, with the product bounded as above. sum is not reduced. */
INLINE int16x8_t barrett_mla(int16x8_t sum, int16x8_t a, int16x8_t w, int16x8_t w_scaled)
{
    return vmlsq_s16(vmlaq_s16(sum, a, w), vqrdmulhq_s16(a, w_scaled), modulus());
}

INLINE int16x8_t barrett_mls(int16x8_t sum, int16x8_t a, int16x8_t w, int16x8_t w_scaled)
{
    return vmlaq_s16(vmlsq_s16(sum, a, w), vqrdmulhq_s16(a, w_scaled), modulus());
}

/* a mod Q, nearly centred. In: any a. Out: within +-2881 for Q = 4591. */
INLINE int16x8_t barrett_reduce(int16x8_t a)
{
    return vmlsq_s16(a, vqrdmulhq_s16(a, vdupq_n_s16(BARRETT_SCALED(1))), modulus());
}

/* a mod Q, roughly, with a shift for the quotient and so one multiplication. In: any a.
 * Out, for Q = 4591: within 2048 + 495 round(|a|/4096), which is 4028 for |a| < 18432. */
INLINE int16x8_t shift_reduce(int16x8_t a)
{
    return vmlsq_s16(a, vrshrq_n_s16(a, 12), modulus());
}

/* The same with a closer quotient, 7a/2^15. In: any a. Out, for Q = 4591: within 2297 + |a|/51. */
INLINE int16x8_t fine_shift_reduce(int16x8_t a)
{
    return vmlsq_s16(a, vrshrq_n_s16(vsubq_s16(a, vshrq_n_s16(a, 3)), 12), modulus());
}

/* a mod Q, centred. In: any a, for Q = 4591. Out: within +-HALF_Q. */
INLINE int16x8_t barrett_centre(int16x8_t a)
{
    int16x8_t scaled = vqdmulhq_s16(a, vdupq_n_s16(((1 << 27) + Q / 2) / Q));
    return vmlsq_s16(a, vrshrq_n_s16(scaled, 12), modulus());
}

/* (low, high)/2^16 mod Q, narrowed to eight lanes.
 * In: |x| + 2^15 Q < 2^31. Out: at most |x|/2^16 + Q/2. */
INLINE int16x8_t montgomery_reduce(int32x4_t low, int32x4_t high)
{
    int16x8_t t = vuzp1q_s16(vreinterpretq_s16_s32(low), vreinterpretq_s16_s32(high));
    t = vmulq_s16(t, vdupq_n_s16(MINUS_Q_INVERSE));
    low = vmlal_s16(low, vget_low_s16(t), vget_low_s16(modulus()));
    high = vmlal_high_s16(high, t, modulus());
    return vuzp2q_s16(vreinterpretq_s16_s32(low), vreinterpretq_s16_s32(high));
}

#endif
