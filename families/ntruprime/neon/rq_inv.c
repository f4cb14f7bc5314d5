/* Inversion in Rq by 2P - 1 divsteps (Bernstein and Yang, ePrint 2019/266). */
#include "neon/mod16.h"
#include "poly.h"

enum {
    INV_STEPS = 2 * P - 1,
    INV_LENGTH = PADDED + 16,
    INV_BOUND = 3 * Q / 5, /* on every coefficient; below Q, so only 0 stands for zero */
};
_Static_assert(2 * INV_BOUND * INV_BOUND / 65536 + HALF_Q + 1 <= INV_BOUND, "the bound must hold");

/* (a*b - c*d) / 2^16 mod Q. */
INLINE int16x8_t cross_difference(int16x8_t a, int16x8_t b, int16x8_t c, int16x8_t d)
{
    int32x4_t low = vmull_s16(vget_low_s16(a), vget_low_s16(b));
    int32x4_t high = vmull_high_s16(a, b);
    return montgomery_reduce(vmlsl_s16(low, vget_low_s16(c), vget_low_s16(d)),
                             vmlsl_high_s16(high, c, d));
}

/* (a, b) <- (swap ? b : a, (f0*b - g0*a) / 2^16), on the first length coefficients. */
INLINE void eliminate_rows(int16_t *a, int16_t *b, int length, int16x8_t f0, int16x8_t g0,
                           uint16x8_t swap)
{
    for (int i = 0; i < length; i += 8) {
        int16x8_t x = vld1q_s16(a + i), y = vld1q_s16(b + i);
        vst1q_s16(a + i, vbslq_s16(swap, y, x));
        vst1q_s16(b + i, cross_difference(f0, y, g0, x));
    }
}

/* 2^16 / a mod Q, as a^(Q-2): its Q - 3 products each divide by 2^16, as does the last one here. */
INLINE int16x8_t invert_lanes(int16x8_t a)
{
    int16x8_t zero = vdupq_n_s16(0), power = a;
    for (int bit = 30 - __builtin_clz(Q - 2); bit >= 0; bit--) {
        power = cross_difference(power, power, zero, zero);
        if ((Q - 2) >> bit & 1)
            power = cross_difference(power, a, zero, zero);
    }
    return cross_difference(power, vdupq_n_s16(1), zero, zero);
}

void rq_inv(int16_t *h, const int16_t *input)
{
    /* g is divided, and v multiplied, by x at each step: their arrays slide instead. */
    int16_t f[INV_LENGTH] = {1}, g[INV_STEPS + INV_LENGTH] = {0};
    int16_t v[INV_STEPS + INV_LENGTH] = {0}, r[INV_LENGTH] = {1};
    f[P - 1] = f[P] = -1;
    for (int i = 0; i < P; i++)
        g[i] = input[P - 1 - i];

    int16x8_t delta = vdupq_n_s16(1);
    for (int n = 0; n < INV_STEPS; n++) {
        int16x8_t f0 = vdupq_n_s16(f[0]), g0 = vdupq_n_s16(g[n]);
        uint16x8_t swap = vandq_u16(vcgtzq_s16(delta), vtstq_s16(g0, g0));
        delta = vaddq_s16(vbslq_s16(swap, vnegq_s16(delta), delta), vdupq_n_s16(1));
        eliminate_rows(f, g + n, n < P - 1 ? P + 1 : INV_STEPS - n, f0, g0, swap);
        eliminate_rows(v + INV_STEPS - 1 - n, r, n < P ? n + 1 : P, f0, g0, swap);
    }

    int16x8_t zero = vdupq_n_s16(0), scale = invert_lanes(vdupq_n_s16(f[0]));
    for (int i = 0; i < PADDED; i++)
        h[i] = i < P ? v[P - 1 - i] : 0;
    for (int i = 0; i < PADDED; i += 8) {
        int16x8_t a = cross_difference(vld1q_s16(h + i), scale, zero, zero);
        uint16x8_t above = vcgtq_s16(a, vdupq_n_s16(HALF_Q));
        uint16x8_t below = vcltq_s16(a, vdupq_n_s16(-HALF_Q));
        vst1q_s16(h + i, vmlaq_s16(a, vreinterpretq_s16_u16(vsubq_u16(above, below)), modulus()));
    }
}
