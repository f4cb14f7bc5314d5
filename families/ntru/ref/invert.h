#ifndef NTRU_REF_INVERT_H
#define NTRU_REF_INVERT_H

#include "poly.h"

#include "divsteps.h"

/* Modulo m and Phi. */
INLINE void invert(int16_t *h, const int16_t *a, modulus_t m)
{
    int16_t phi[PADDED];
    for (int i = 0; i < PADDED; i++)
        phi[i] = i < N;
    invert_by_divsteps(h, a, phi, N - 1, m);
}

#endif
