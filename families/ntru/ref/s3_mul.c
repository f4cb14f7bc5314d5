#include <string.h>

#include "mod3.h"
#include "poly.h"

void s3_mul(int8_t *h, const int8_t *f, const int8_t *g)
{
    int16_t product[2 * N] = {0};
    for (int i = 0; i < N - 1; i++)
        for (int j = 0; j < N - 1; j++)
            product[i + j] += f[i] * g[j];
    /* x^N = 1, and x^(N-1) is minus the sum of the lower powers. */
    for (int i = 0; i < N; i++)
        h[i] = centred_mod3(product[i] + product[i + N] - product[N - 1]);
    memset(h + N, 0, PADDED - N);
}
