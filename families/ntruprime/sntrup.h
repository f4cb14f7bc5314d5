/* The secret key of Streamlined NTRU Prime. */
#ifndef NTRUPRIME_SNTRUP_H
#define NTRUPRIME_SNTRUP_H

#include "scheme.h"

enum {
    SK_F = 0,
    SK_G_INVERSE = SK_F + SMALL_BYTES,
    SK_PK = SK_G_INVERSE + SMALL_BYTES,
    SK_RHO = SK_PK + RQ_BYTES,
    SK_PK_HASH = SK_RHO + SMALL_BYTES,
};

/* Given f in sk, completes a key pair from 1/g in R3 and h = g/(3f). Returns randombytes' status.
 */
int sntrup_finish_keys(uint8_t *pk, uint8_t *sk, const int8_t *g_inverse, const int16_t *h);

#endif
