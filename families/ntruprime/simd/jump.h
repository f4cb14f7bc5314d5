/* The parts of the inversion in Rq, which rq_inv.c explains and joins.
 *
 * A polynomial is an array of blocks, each a vector of JUMP_LANES coefficients. Its spectrum on k
 * cosets is its 6k residues modulo x^JUMP_LANES - w, a vector each, for w in the first k cosets of
 * the sixth roots of unity. That determines 6k blocks. Every Q of NTRU Prime is 1 modulo 6.
 *
 * n divsteps map the column (f, g) to (x (u f + v g), q f + r g) / x^n, where u, v, q and r have n
 * coefficients each. A matrix is these four, one after the other, by columns: u, q, v, r.
 */
#ifndef NTRUPRIME_SIMD_JUMP_H
#define NTRUPRIME_SIMD_JUMP_H

#include "jump_bounds.h"

/* JUMP_BASE divsteps, on as many coefficients of f and g. Returns the new delta.
 * In: below Q. Out: the matrix as coefficients, within JUMP_COEFF. */
int32_t jump_divsteps(jump_block *matrix, const jump_block *f, const jump_block *g, int32_t delta);

/* The transforms. Coefficients are within JUMP_COEFF, spectra within JUMP_SPECTRUM, duals within
 * JUMP_DUAL, and the results of jump_update and jump_apply within JUMP_PRODUCT. */

/* The spectra on one coset of the matrix that jump_divsteps wrote. */
void jump_base_spectra(jump_block *matrix, const jump_block *coefficients);
/* Completes a matrix of spectra on 2*cosets, given products in the first half of each entry. */
void jump_extend(jump_block *matrix, int cosets);
/* The dual of a window of 6*cosets blocks: residues whose sum, weighted by w^-j, is block j.
 * Multiplied by the spectrum of a polynomial half as long, it keeps that property for the upper
 * half of the window of their product. So this middle product needs no more points than a plain
 * one. */
void jump_dual(jump_block *dual, const jump_block *window, int cosets);
/* From the result of jump_apply, the upper halves of its two windows. For one coset they are
 * only below Q. */
void jump_middle(jump_block *halves, const jump_block *duals, int cosets);
/* The spectrum on JUMP_COSETS of a limb, whose coefficients may reach 2 JUMP_COEFF. */
void jump_limb_spectrum(jump_block *spectrum, const jump_block *limb);
/* Of the product with this spectrum on JUMP_COSETS, adds the low limb to the first of limbs, and
 * writes the high one after it if carry is set. */
void jump_add_limbs(jump_block *limbs, const jump_block *spectrum, int carry);

/* The products, point by point. Each gives two results, for the first row and for the second. */

/* matrix * (x a, b) for column = (a, b). The second result starts at out + stride. */
void jump_update(jump_block *out, int stride, const jump_block *matrix, const jump_block *column,
                 int points);
/* (x sum a_i s_i, sum b_i s_i), over at most JUMP_LIMBS columns (a_i, b_i) and duals s_i. */
void jump_apply(jump_block *out, const jump_block *columns, const jump_block *duals, int terms,
                int points);

#endif
