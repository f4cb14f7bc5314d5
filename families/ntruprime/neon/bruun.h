/* Bruun's butterflies (ePrint 2023/1580), in place on a[0], a[step], a[2*step] and a[3*step].
 *
 * A butterfly takes a0 + a1 z + a2 z^2 + a3 z^3 to its residues p0 + p1 z modulo z^2 + alpha z +
 * beta and m0 + m1 z modulo z^2 - alpha z + beta, in the order p0, p1, m0, m1. An inverse takes
 * those back to twice the polynomial. With gamma = alpha^2 - beta, p0, m0 = a0 - beta a2 +- alpha
 * beta a3,    p1, m1 = a1 + gamma a3 -+ alpha a2.
 *
 * Nothing is reduced. In the bounds, B is that of the inputs and M < Q that of a barrett_mul.
 */
#ifndef NTRUPRIME_NEON_BRUUN_H
#define NTRUPRIME_NEON_BRUUN_H

#include "mod16.h"

/* A centred constant for each lane, with its Barrett companion. */
typedef struct {
    int16x8_t w, scaled;
} lane_factor;

/* From a table row of eight constants followed by their eight companions. */
INLINE lane_factor lane_factor_load(const int16_t *row)
{
    return (lane_factor){vld1q_s16(row), vld1q_s16(row + 8)};
}

/* The centred constant w in every lane. */
#define LANE_FACTOR(w) ((lane_factor){vdupq_n_s16(w), vdupq_n_s16(BARRETT_SCALED(w))})

INLINE int16x8_t lane_factor_mul(int16x8_t a, lane_factor factor)
{
    return barrett_mul(a, factor.w, factor.scaled);
}

/* The residues, from the terms that they share and those whose sign differs. */
INLINE void bruun_combine(int16x8_t *a, int step, int16x8_t shared0, int16x8_t shared1,
                          int16x8_t alpha_a2, int16x8_t alpha_beta_a3)
{
    a[0] = vaddq_s16(shared0, alpha_beta_a3);
    a[step] = vsubq_s16(shared1, alpha_a2);
    a[2 * step] = vsubq_s16(shared0, alpha_beta_a3);
    a[3 * step] = vaddq_s16(shared1, alpha_a2);
}

/* Any alpha and beta. To split z^4 + beta^2, gamma is beta. Out: B + 2M. */
INLINE void bruun_butterfly(int16x8_t *a, int step, lane_factor alpha, lane_factor beta,
                            lane_factor alpha_beta, lane_factor gamma)
{
    int16x8_t a2 = a[2 * step], a3 = a[3 * step];
    bruun_combine(a, step, barrett_mls(a[0], a2, beta.w, beta.scaled),
                  barrett_mla(a[step], a3, gamma.w, gamma.scaled), lane_factor_mul(a2, alpha),
                  lane_factor_mul(a3, alpha_beta));
}

/* alpha^2 = 2 and beta = gamma = 1, which splits z^4 + 1. Out: 2B + M. */
INLINE void bruun_sqrt2_butterfly(int16x8_t *a, int step, lane_factor alpha)
{
    int16x8_t a2 = a[2 * step], a3 = a[3 * step];
    bruun_combine(a, step, vsubq_s16(a[0], a2), vaddq_s16(a[step], a3), lane_factor_mul(a2, alpha),
                  lane_factor_mul(a3, alpha));
}

/* Leaves p0 + m0, p1 + m1, 2 a2 and 2 a3. In: 2B < 2^15, here and in every inverse. */
INLINE void bruun_separate(int16x8_t *a, int step, lane_factor over_alpha,
                           lane_factor over_alpha_beta)
{
    int16x8_t p0 = a[0], p1 = a[step], m0 = a[2 * step], m1 = a[3 * step];
    a[0] = vaddq_s16(p0, m0);
    a[step] = vaddq_s16(p1, m1);
    a[2 * step] = lane_factor_mul(vsubq_s16(m1, p1), over_alpha);
    a[3 * step] = lane_factor_mul(vsubq_s16(p0, m0), over_alpha_beta);
}

/* The inverses of the three butterflies. Out: 2B + M for a0 and a1, M for a2 and a3. */
INLINE void bruun_inverse(int16x8_t *a, int step, lane_factor over_alpha, lane_factor beta,
                          lane_factor over_alpha_beta, lane_factor gamma)
{
    bruun_separate(a, step, over_alpha, over_alpha_beta);
    a[0] = barrett_mla(a[0], a[2 * step], beta.w, beta.scaled);
    a[step] = barrett_mls(a[step], a[3 * step], gamma.w, gamma.scaled);
}

INLINE void bruun_unit_inverse(int16x8_t *a, int step, lane_factor over_alpha, lane_factor gamma)
{
    bruun_separate(a, step, over_alpha, over_alpha);
    a[0] = vaddq_s16(a[0], a[2 * step]);
    a[step] = barrett_mls(a[step], a[3 * step], gamma.w, gamma.scaled);
}

INLINE void bruun_sqrt2_inverse(int16x8_t *a, int step, lane_factor over_alpha)
{
    bruun_separate(a, step, over_alpha, over_alpha);
    a[0] = vaddq_s16(a[0], a[2 * step]);
    a[step] = vsubq_s16(a[step], a[3 * step]);
}

#endif
