#include "poly.h"

#define MOD3_DEGREE (N - 1)
#include "mod3_inverse.h"

void s3_inv(int8_t *h, const int8_t *f)
{
    int8_t phi[N];
    memset(phi, 1, N);
    memset(h + N - 1, 0, PADDED - (N - 1));
    mod3_inverse(h, f, phi);
}
