#include <string.h>

#include "poly.h"

void rq_mul(uint16_t *h, const uint16_t *f, const uint16_t *g)
{
    uint16_t product[2 * N] = {0};
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            product[i + j] += (uint16_t)((uint32_t)f[i] * g[j]);
    for (int i = 0; i < N; i++)
        h[i] = (product[i] + product[i + N]) & (Q - 1);
    memset(h + N, 0, (PADDED - N) * sizeof *h);
}
