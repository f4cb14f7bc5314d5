#ifndef NTRUPRIME_REF_INVERT_H
#define NTRUPRIME_REF_INVERT_H

#include "poly.h"

#include "divsteps.h"

/* Modulo m and x^P - x - 1. */
INLINE int invert(int16_t *h, const int16_t *a, modulus_t m)
{
    static const int16_t modulus[PADDED] = {[0] = 1, [P - 1] = -1, [P] = -1};
    return invert_by_divsteps(h, a, modulus, P, m);
}

#endif
