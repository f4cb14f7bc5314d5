#include "invert.h"

void s2_inv(uint16_t *h, const uint16_t *f)
{
    int16_t reduced[N - 1], inverse[PADDED];
    for (int i = 0; i < N - 1; i++)
        reduced[i] = (f[i] ^ f[N - 1]) & 1;
    invert(inverse, reduced, MOD_2);
    for (int i = 0; i < PADDED; i++)
        h[i] = inverse[i] & 1;
}
