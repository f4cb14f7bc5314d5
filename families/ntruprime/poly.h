/* The kernels of NTRU Prime. Each group is a slot that a variant fills with source files.
 *
 * Polynomials are arrays of PADDED coefficients, lowest degree first, aligned to 16 bytes. Entries
 * from P on are zero in every input, and are written as zero in every output.
 *   Rq:    int16_t, centred, within +-HALF_Q.
 *   small: int8_t in {-1, 0, 1}; also the elements of R3.
 *   words: PADDED uint32_t, aligned to 16 bytes; entries from P on may hold anything.
 * Byte strings have exactly their stated length and no alignment. Arguments do not overlap, and
 * const ones are never written. No branch, address or division depends on any argument's contents.
 */
#ifndef NTRUPRIME_POLY_H
#define NTRUPRIME_POLY_H

#include <stdint.h>

#include "compiler.h"
#include "params.h"

/* MUL: h = f*g in Rq, for any small g. */
NOINLINE void rq_mul_small(int16_t *h, const int16_t *f, const int8_t *g);
/* MUL, where the multiplier takes two full-size operands: h = f*g in Rq. */
NOINLINE void rq_mul(int16_t *h, const int16_t *f, const int16_t *g);

/* MUL_PAIR: h0 = f0*g and h1 = f1*g, so that a multiplier can transform g once. */
NOINLINE void rq_mul_small_pair(int16_t *h0, int16_t *h1, const int16_t *f0, const int16_t *f1,
                                const int8_t *g);

/* RQ_INV: h = 1/f in Rq, which is a field. For f = 0, h = 0. */
NOINLINE void rq_inv(int16_t *h, const int16_t *f);

/* R3_MUL: h = f*g in R3. */
NOINLINE void r3_mul(int8_t *h, const int8_t *f, const int8_t *g);

/* R3_INV: h = 1/g in R3, returning 0; or, if g has no inverse, h = 0, returning -1. */
NOINLINE int r3_inv(int8_t *h, const int8_t *g);

/* CODEC: RQ_BYTES for Rq, and ROUNDED_BYTES for Rq rounded to multiples of 3. rounded_encode does
 * the rounding. Every string decodes, to centred coefficients. */
NOINLINE void rq_encode(uint8_t *bytes, const int16_t *f);
NOINLINE void rq_decode(int16_t *f, const uint8_t *bytes);
NOINLINE void rounded_encode(uint8_t *bytes, const int16_t *f);
NOINLINE void rounded_decode(int16_t *f, const uint8_t *bytes);

/* COEFFS: the maps that treat each coefficient alone. */

/* SMALL_BYTES, with coefficient + 1 in two bits. The pattern 3, which only a malformed secret key
 * holds, decodes to -1, so that the result is always small. */
NOINLINE void small_encode(uint8_t *bytes, const int8_t *f);
NOINLINE void small_decode(int8_t *f, const uint8_t *bytes);
/* The specification's Small and Short. short_from_words sorts in place: it overwrites words. */
NOINLINE void small_from_words(int8_t *f, const uint32_t *words);
NOINLINE void short_from_words(int8_t *f, uint32_t *words);
/* Coefficient i is (words[i] mod Q) - HALF_Q. */
NOINLINE void rq_from_words(int16_t *f, const uint32_t *words);
/* e = (3f, centred modulo Q) modulo 3. */
NOINLINE void r3_from_tripled_rq(int8_t *e, const int16_t *f);
/* Unless r has weight WEIGHT, replaces it by WEIGHT ones followed by zeros. */
NOINLINE void force_weight(int8_t *r);

#ifdef NTRUP_TAU0
/* TOP_BYTES of nibbles Top(f_i + HALF_Q * bit i of input), for i < INPUT_BITS. */
NOINLINE void top_encode(uint8_t *top, const int16_t *f, const uint8_t *input);
/* INPUT_BYTES of bits: whether Right(nibble i of top) - f_i + 4*WEIGHT + 1, centred, is negative.
 */
NOINLINE void top_decode(uint8_t *input, const uint8_t *top, const int16_t *f);
#endif

#endif
