/* Inversion modulo a prime and a polynomial, by the division steps of Bernstein and Yang
 * (ePrint 2019/266, section 6). Every coefficient stays centred. Declare PADDED first. */
#ifndef KEMRIG_DIVSTEPS_H
#define KEMRIG_DIVSTEPS_H

#include "ct.h"
#include "residue.h"

/* (a, b) <- (b, a) if the mask is set. */
INLINE void swap_if(int16_t *a, int16_t *b, int32_t mask)
{
    for (int i = 0; i < PADDED; i++) {
        int16_t change = (int16_t)(mask & (a[i] ^ b[i]));
        a[i] ^= change;
        b[i] ^= change;
    }
}

/* b <- b_factor*b - a_factor*a. */
INLINE void eliminate(int16_t *b, int16_t b_factor, const int16_t *a, int16_t a_factor, modulus_t m)
{
    for (int i = 0; i < PADDED; i++)
        b[i] = residue(b_factor * b[i] - a_factor * a[i], m);
}

/* h = 1/a, returning 0; or h = 0, returning -1, if there is no inverse. The modulus has degree
 * n < PADDED and comes highest degree first, in PADDED entries. */
INLINE int invert_by_divsteps(int16_t *h, const int16_t *a, const int16_t *modulus, int n,
                              modulus_t m)
{
    /* f and g start as the modulus and a, reversed. v and r are their multiples of a. */
    int16_t f[PADDED], g[PADDED] = {0};
    int16_t v[PADDED] = {0}, r[PADDED] = {1};
    memcpy(f, modulus, sizeof f);
    for (int i = 0; i < n; i++)
        g[i] = a[n - 1 - i];

    int32_t delta = 1;
    for (int step = 0; step < 2 * n - 1; step++) {
        memmove(v + 1, v, sizeof v - sizeof *v); /* v <- x*v */
        v[0] = 0;

        int32_t swap = ct_negative_mask(-delta) & ct_nonzero_mask((uint32_t)g[0]);
        delta = 1 + (delta ^ (swap & (delta ^ -delta)));
        swap_if(f, g, swap);
        swap_if(v, r, swap);

        int16_t f0 = f[0], g0 = g[0];
        eliminate(g, f0, f, g0, m);
        eliminate(r, f0, v, g0, m);
        memmove(g, g + 1, sizeof g - sizeof *g); /* g <- g/x */
        g[PADDED - 1] = 0;
    }

    /* delta is now twice the degree of the greatest common divisor. */
    int32_t singular = ct_nonzero_mask((uint32_t)delta);
    int16_t scale = (int16_t)(invert_scalar(f[0], m) & ~singular);
    for (int i = 0; i < PADDED; i++)
        h[i] = i < n ? residue(scale * v[n - 1 - i], m) : 0;
    return singular;
}

#endif
