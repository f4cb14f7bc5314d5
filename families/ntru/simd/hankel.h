/* Products of a Hankel matrix and a vector, modulo 2^16. Lanes hold any value, and may wrap. */
#ifndef NTRU_SIMD_HANKEL_H
#define NTRU_SIMD_HANKEL_H

#include "toom_points.h"

/* For some size n, replaces w[i] by the sum over j < n of t[i + j] * w[j]. t has 2n entries, of
 * which the last plays no part. A matrix of blocks is a Hankel matrix of Hankel matrices: the one
 * in row i and column j starts at block i + j of t. */
typedef void hankel_product(uint16_t *w, const uint16_t *t);

#endif
