/* The parts of the inversion in Rq, which rq_inv.c explains and joins.
 *
 * A polynomial is an array of blocks, each a vector of eight coefficients. Its spectrum on k cosets
 * is its 6k residues modulo x^8 - w, a vector each, for w in the first k cosets of the sixth roots
 * of unity. That determines 48k coefficients. Every Q of NTRU Prime is 1 modulo 6.
 *
 * n divsteps map the column (f, g) to (x (u f + v g), q f + r g) / x^n, where u, v, q and r have n
 * coefficients each. A matrix is these four, one after the other, by columns: u, q, v, r.
 */
#ifndef NTRUPRIME_NEON_JUMP_H
#define NTRUPRIME_NEON_JUMP_H

#include "jump_bounds.h"
#include "product8.h"

/* JUMP_BASE divsteps, on as many coefficients of f and g. Returns the new delta.
 * In: below Q. Out: the matrix as coefficients, within JUMP_COEFF. */
int32_t jump_divsteps(int16x8_t *matrix, const int16x8_t *f, const int16x8_t *g, int32_t delta);

/* The transforms. Coefficients are within JUMP_COEFF, spectra within JUMP_SPECTRUM, duals within
 * JUMP_DUAL, and the results of jump_update and jump_apply within JUMP_PRODUCT. */

/* The spectra on one coset of the matrix that jump_divsteps wrote. */
void jump_base_spectra(int16x8_t *matrix, const int16x8_t *coefficients);
/* Completes a matrix of spectra on 2*cosets, given products in the first half of each entry. */
void jump_extend(int16x8_t *matrix, int cosets);
/* The dual of a window of 48*cosets coefficients: residues whose sum, weighted by w^-j, is block j.
 * Multiplied by the spectrum of a polynomial half as long, it keeps that property for the upper
 * half of the window of their product. So this middle product needs no more points than a plain
 * one. */
void jump_dual(int16x8_t *dual, const int16x8_t *window, int cosets);
/* From the result of jump_apply, the upper halves of its two windows. For one coset they are
 * only below Q. */
void jump_middle(int16x8_t *halves, const int16x8_t *duals, int cosets);
/* The spectrum on JUMP_COSETS of a limb, whose coefficients may reach 2 JUMP_COEFF. */
void jump_limb_spectrum(int16x8_t *spectrum, const int16x8_t *limb);
/* Of the product with this spectrum on JUMP_COSETS, adds the low limb to the first of limbs, and
 * writes the high one after it if carry is set. */
void jump_add_limbs(int16x8_t *limbs, const int16x8_t *spectrum, int carry);

/* The products, point by point. Each gives two results, for the first row and for the second. */

/* matrix * (x a, b) for column = (a, b). The second result starts at out + stride. */
void jump_update(int16x8_t *out, int stride, const int16x8_t *matrix, const int16x8_t *column,
                 int points);
/* (x sum a_i s_i, sum b_i s_i), over at most JUMP_LIMBS columns (a_i, b_i) and duals s_i. */
void jump_apply(int16x8_t *out, const int16x8_t *columns, const int16x8_t *duals, int terms,
                int points);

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

#endif
