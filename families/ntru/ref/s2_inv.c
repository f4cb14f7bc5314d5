#include "divsteps.h"
#include "poly.h"

void s2_inv(uint16_t *h, const uint16_t *f)
{
    int8_t reduced[N - 1], inverse[PADDED] = {0};
    for (int i = 0; i < N - 1; i++)
        reduced[i] = (f[i] ^ f[N - 1]) & 1;
    invert_modulo_phi(inverse, reduced, 2);
    for (int i = 0; i < PADDED; i++)
        h[i] = (uint16_t)inverse[i];
}
