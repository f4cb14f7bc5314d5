/* Inversion modulo Phi and a prime, 2 or 3, by divsteps (Bernstein and Yang, ePrint 2019/266). */
#ifndef NTRU_REF_DIVSTEPS_H
#define NTRU_REF_DIVSTEPS_H

#include "ct.h"
#include "params.h"

/* x modulo the prime, for |x| <= 2: in {0, 1} or in {-1, 0, 1}. */
INLINE int8_t reduce_digit(int8_t x, int prime)
{
    return (int8_t)(prime == 2 ? x & 1 : x - 3 * (((x + 4) * 11 >> 5) - 1));
}

/* If swap is set, exchanges a and b. Then adds c*a to b. */
INLINE void swap_and_eliminate(int8_t *a, int8_t *b, int8_t swap, int8_t c, int prime)
{
    for (int i = 0; i < N; i++) {
        int8_t difference = swap & (a[i] ^ b[i]);
        a[i] ^= difference;
        b[i] = reduce_digit((int8_t)((b[i] ^ difference) + c * a[i]), prime);
    }
}

/* h = 1/input, or 0 for 0. Both have N - 1 reduced coefficients. */
INLINE void invert_modulo_phi(int8_t *h, const int8_t *input, int prime)
{
    /* f and g start as the reversals of Phi and of the input. */
    int8_t f[N], g[N] = {0}, v[N] = {0}, r[N] = {1};
    memset(f, 1, N);
    for (int i = 0; i < N - 1; i++)
        g[i] = input[N - 2 - i];

    int32_t delta = 1;
    for (int step = 0; step < 2 * (N - 1) - 1; step++) {
        memmove(v + 1, v, N - 1);
        v[0] = 0;
        int8_t c = (int8_t)ct_opaque(-f[0] * g[0]); /* each unit is its own inverse */
        int32_t swap = ct_negative_mask(-delta) & ct_nonzero_mask((uint8_t)g[0]);
        delta = (delta ^ (swap & (delta ^ -delta))) + 1;
        swap_and_eliminate(f, g, (int8_t)swap, c, prime);
        swap_and_eliminate(v, r, (int8_t)swap, c, prime);
        memmove(g, g + 1, N - 1);
        g[N - 1] = 0;
    }
    for (int i = 0; i < N - 1; i++)
        h[i] = (int8_t)(f[0] * v[N - 2 - i]);
}

#endif
