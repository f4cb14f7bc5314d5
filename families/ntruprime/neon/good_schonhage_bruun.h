/* The stages of the Good-Schönhage-Bruun multiplier, and what they share.
 * The prefix gsb_ stands for Good-Schönhage-Bruun. */
#ifndef NTRUPRIME_NEON_GOOD_SCHONHAGE_BRUUN_H
#define NTRUPRIME_NEON_GOOD_SCHONHAGE_BRUUN_H

#include "bruun.h"
#include "neon/good_schonhage_bruun_tables.h"

_Static_assert(P == 761 && Q == 4591, "the roots and the bounds are those of this ring");

/* A spectrum is 3 rows by 32 columns of elements of Z_Q[x]/(x^32 + 1). Sizes in coefficients. */
enum {
    GSB_BLOCK = 16,
    GSB_ELEMENT = 32,
    GSB_ROW = 32 * GSB_ELEMENT,
    GSB_SPECTRUM = 3 * GSB_ROW,
};

/* good_schonhage_bruun_small.c */
void gsb_small_good_schonhage(int16_t *spectrum, const int8_t *g);
void gsb_small_radix3(int16_t *spectrum);

/* good_schonhage_bruun_big.c */
void gsb_good_radix3(int16_t *spectrum, const int16_t *f);
void gsb_schonhage(int16_t *spectrum);
void gsb_schonhage_inverse(int16_t *spectrum);
void gsb_good_radix3_inverse(int16_t *product, const int16_t *spectrum);

/* good_schonhage_bruun_base.c */
void gsb_bruun(int16_t *spectrum);
void gsb_trinomial_products(int16_t *spectrum, const int16_t *other);
void gsb_bruun_inverse(int16_t *spectrum);

INLINE void gsb_load(int16x8_t *v, const int16_t *from, int count, int stride)
{
    UNROLL
    for (int i = 0; i < count; i++)
        v[i] = vld1q_s16(from + i * stride);
}

INLINE void gsb_store(int16_t *to, const int16x8_t *v, int count, int stride)
{
    UNROLL
    for (int i = 0; i < count; i++)
        vst1q_s16(to + i * stride, v[i]);
}

/* Whether an operand's block lies in the last 16 columns, which the first layer subtracts. */
INLINE int gsb_is_subtracted(int block)
{
    return block & 16;
}

/* The size-3 transform, with one multiplication. Exchanging v[1] and v[2] first gives three times
 * the inverse. Out: 3B for v[0], 2B + M for the others. */
INLINE void gsb_radix3(int16x8_t v[3])
{
    int16x8_t v0 = v[0], v1 = v[1], v2 = v[2];
    int16x8_t turned = lane_factor_mul(vsubq_s16(v1, v2), LANE_FACTOR(GSB_OMEGA3));
    v[0] = vaddq_s16(vaddq_s16(v0, v1), v2);
    v[1] = vaddq_s16(vsubq_s16(v0, v2), turned);
    v[2] = vsubq_s16(vsubq_s16(v0, v1), turned);
}

#endif
