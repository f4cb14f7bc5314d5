#include "poly.h"

#define MOD3_DEGREE (N - 1)
#include "mod3_inverse.h"

void s2_inv(uint16_t *h, const uint16_t *f)
{
    int8_t phi[N], reduced[PADDED], inverse[PADDED] = {0};
    memset(phi, 1, N);
    for (int i = 0; i < PADDED; i++)
        reduced[i] = (f[i] ^ f[N - 1]) & 1;
    sliced_inverse(inverse, reduced, phi, 2);
    for (int i = 0; i < PADDED; i++)
        h[i] = (uint16_t)inverse[i];
}
