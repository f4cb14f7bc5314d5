/* Polynomials modulo 3, eight coefficients to a 32-bit limb.
 *
 * A digit is a coefficient plus 2, so 1 to 3, and a limb is eight digits, one in each nibble. */
#ifndef KEMRIG_NEON_MOD3_LIMBS_H
#define KEMRIG_NEON_MOD3_LIMBS_H

#include <arm_neon.h>

#include "compiler.h"

enum { ZERO_DIGITS = 0x22 }; /* a byte of two zero coefficients */

/* Two products of limbs. Each has 15 coefficients, kept as eight bytes for the even ones and eight
 * for the odd. A byte is only congruent to its coefficient. */
typedef struct {
    uint8x16_t even, odd;
} limb_products;

/* Entry i is i modulo 3. */
static const int8_t mod3_residues[32] ALIGNED = {0,  1,  -1, 0,  1,  -1, 0,  1,  -1, 0,  1,
                                                 -1, 0,  1,  -1, 0,  1,  -1, 0,  1,  -1, 0,
                                                 1,  -1, 0,  1,  -1, 0,  1,  -1, 0,  1};

/* The digits of 32 coefficients, one to a byte: the even ones, and the odd ones. */
INLINE uint8x16x2_t load_digits(const int8_t *trits)
{
    uint8x16x2_t t = vld2q_u8((const uint8_t *)trits);
    return (uint8x16x2_t){{vaddq_u8(t.val[0], vdupq_n_u8(2)), vaddq_u8(t.val[1], vdupq_n_u8(2))}};
}

/* Digits a and b stand for a + b - 4, which is congruent to a + b + 2. */
INLINE uint8x16_t add_digits(uint8x16_t a, uint8x16_t b)
{
    int8x16_t sums = vaddq_s8(vld1q_s8(mod3_residues + 2), vdupq_n_s8(2));
    return vqtbl1q_u8(vreinterpretq_u8_s8(sums), vaddq_u8(a, b));
}

INLINE uint32x4_t load_limbs(const int8_t *trits)
{
    uint8x16x2_t digits = load_digits(trits);
    return vreinterpretq_u32_u8(vsliq_n_u8(digits.val[0], digits.val[1], 4));
}

INLINE uint32x4_t nibbles_of(uint32_t nibble)
{
    return vdupq_n_u32(nibble * 0x11111111);
}

INLINE uint32x4_t negate_limbs(uint32x4_t a)
{
    return vsubq_u32(nibbles_of(4), a);
}

/* Sums and differences have nibbles of 3 to 7, congruent to the digits, until reduce_limbs. */
INLINE uint32x4_t add_limbs(uint32x4_t a, uint32x4_t b)
{
    return vaddq_u32(vaddq_u32(a, nibbles_of(1)), b);
}

INLINE uint32x4_t subtract_limbs(uint32x4_t a, uint32x4_t b)
{
    return vsubq_u32(vaddq_u32(a, nibbles_of(5)), b);
}

/* Turns every 4 into a 1, twice, since 7 first becomes 4. The vectors advance together to hide the
 * latency. */
INLINE void reduce_limbs(uint32x4_t *x, int count)
{
    UNROLL
    for (int pass = 0; pass < 2; pass++) {
        UNROLL
        for (int i = 0; i < count; i++) {
            uint32x4_t fours = vandq_u32(x[i], nibbles_of(4));
            __asm__("" : "+w"(fours)); /* or Clang splits the usra in two */
            x[i] = vsraq_n_u32(veorq_u32(x[i], fours), fours, 2);
        }
    }
}

/* The value at x = sign * 16. A complemented digit is 13 minus its coefficient. */
INLINE int32x4_t evaluate_limbs(uint32x4_t a, int sign)
{
    if (sign < 0)
        a = veorq_u32(a, vdupq_n_u32(0xf0f0f0f0));
    return vreinterpretq_s32_u32(vsubq_u32(a, sign < 0 ? vdupq_n_u32(0xd2d2d2d2) : nibbles_of(2)));
}

/* sum + (the low or high half of a) * b[lane]. */
INLINE int64x2_t multiply_add_limbs(int64x2_t sum, int32x4_t a, int high, int32x4_t b, int lane)
{
#define BY_LANE(i) \
    (high ? vmlal_high_laneq_s32(sum, a, b, i) : vmlal_laneq_s32(sum, vget_low_s32(a), b, i))
    return lane == 0 ? BY_LANE(0) : lane == 1 ? BY_LANE(1) : lane == 2 ? BY_LANE(2) : BY_LANE(3);
#undef BY_LANE
}

/* a plus the polynomials whose values at 16 and at -16 are given.
 * In: a is at most 30, and the polynomials are sums of at most 12 products of limbs. Their
 * coefficients are then within +-96, and the last within +-12. The offset adds 0x66 to each, a
 * multiple of 3 that keeps every byte from borrowing or carrying. */
INLINE limb_products add_values(limb_products a, int64x2_t at_plus, int64x2_t at_minus)
{
    uint64x2_t plus = vaddq_u64(vreinterpretq_u64_s64(at_plus), vdupq_n_u64(0xcccccccccccccccc));
    uint64x2_t minus = vreinterpretq_u64_s64(at_minus);
    __asm__("" : "+w"(plus)); /* or the offset is added twice */
    uint64x2_t even = vsraq_n_u64(vreinterpretq_u64_u8(a.even), vaddq_u64(plus, minus), 1);
    uint64x2_t odd = vsraq_n_u64(vreinterpretq_u64_u8(a.odd), vsubq_u64(plus, minus), 5);
    return (limb_products){vreinterpretq_u8_u64(even), vreinterpretq_u8_u64(odd)};
}

INLINE limb_products add_products(limb_products a, limb_products b)
{
    return (limb_products){vaddq_u8(a.even, b.even), vaddq_u8(a.odd, b.odd)};
}

/* Keeps each byte's residue. Out: at most 30. */
INLINE uint8x16_t add_nibbles(uint8x16_t x)
{
    return vsraq_n_u8(vandq_u8(x, vdupq_n_u8(15)), x, 4);
}

INLINE limb_products reduce_products(limb_products a)
{
    return (limb_products){add_nibbles(a.even), add_nibbles(a.odd)};
}

INLINE int8x16_t trits_of_bytes(uint8x16_t x)
{
    int8x16x2_t table = {{vld1q_s8(mod3_residues), vld1q_s8(mod3_residues + 16)}};
    return vqtbl2q_s8(table, add_nibbles(x));
}

#endif
