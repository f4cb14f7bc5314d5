/* The kernels of NTRU. Each group is a slot that a variant fills with source files.
 *
 * R is Z[x]/(x^N - 1), and S is Z[x]/(Phi), where Phi = 1 + x + ... + x^(N-1). Polynomials are
 * arrays of PADDED coefficients, lowest degree first, aligned to 16 bytes. Entries past the last
 * coefficient are zero in every input, and are written as zero in every output.
 *   Rq:    N uint16_t, modulo Q: any value in an input, and below Q in an output.
 *   small: N - 1 int8_t in {-1, 0, 1}; also the elements of S3.
 * Byte strings have exactly their stated length and no alignment. Arguments do not overlap, and
 * const ones are never written. No branch, address or division depends on any argument's contents.
 */
#ifndef NTRU_POLY_H
#define NTRU_POLY_H

#include <stdint.h>

#include "compiler.h"
#include "params.h"

/* MUL: h = f*g in Rq. */
NOINLINE void rq_mul(uint16_t *h, const uint16_t *f, const uint16_t *g);

/* S2_INV: h = 1/f in the field S2, as N - 1 coefficients in {0, 1}. For f = 0, h = 0. */
NOINLINE void s2_inv(uint16_t *h, const uint16_t *f);

/* S3_MUL: h = f*g in S3. */
NOINLINE void s3_mul(int8_t *h, const int8_t *f, const int8_t *g);

/* S3_INV: h = 1/f in the field S3. For f = 0, h = 0. */
NOINLINE void s3_inv(int8_t *h, const int8_t *f);

/* CODEC. Every string decodes. */

/* SQ_BYTES: the first N - 1 coefficients, in LOG_Q bits each. Decoding sets the last to zero. */
NOINLINE void sq_encode(uint8_t *bytes, const uint16_t *f);
NOINLINE void sq_decode(uint16_t *f, const uint8_t *bytes);
/* S3_BYTES: five base-3 digits to a byte, with 2 for -1. */
NOINLINE void s3_encode(uint8_t *bytes, const int8_t *f);
NOINLINE void s3_decode(int8_t *f, const uint8_t *bytes);

/* COEFFS: sampling, and the maps between the rings. */

/* The specification's Ternary, from IID_BYTES. */
NOINLINE void sample_iid(int8_t *f, const uint8_t *bytes);
/* f, centred modulo Q, then reduced modulo 3 and Phi. */
NOINLINE void s3_from_rq(int8_t *h, const uint16_t *f);
/* If f is small modulo Q and Phi, sets h to it and returns 0. If not, returns -1, with 0 in h for
 * each coefficient that is out of range. */
NOINLINE int small_from_rq(int8_t *h, const uint16_t *f);
#if NTRU_HRSS
/* The specification's Lift: (x - 1) times the small polynomial that is m/(x - 1) in S3. */
NOINLINE void hrss_lift(uint16_t *h, const int8_t *m);
#else
/* The specification's Fixed_Type, from FIXED_TYPE_BYTES. */
NOINLINE void sample_fixed_type(int8_t *f, const uint8_t *bytes);
#endif

#endif
