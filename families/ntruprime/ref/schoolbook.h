#ifndef NTRUPRIME_REF_SCHOOLBOOK_H
#define NTRUPRIME_REF_SCHOOLBOOK_H

#include "residue.h"

/* h = f*g modulo m and x^P - x - 1. Before reduction a coefficient is at most 3P|f||g|. */
INLINE void schoolbook(int16_t *h, const int16_t *f, const int8_t *g, modulus_t m)
{
    int32_t c[P + PADDED] = {0};
    for (int i = 0; i < P; i++)
        for (int j = 0; j < PADDED; j++)
            c[i + j] += g[i] * f[j];
    for (int i = 2 * P - 2; i >= P; i--) { /* x^i = x^(i-P) * (x + 1) */
        c[i - P] += c[i];
        c[i - P + 1] += c[i];
    }
    for (int i = 0; i < PADDED; i++)
        h[i] = i < P ? residue(c[i], m) : 0;
}

#endif
