#include "mod3_lanes.h"
#include "poly.h"

#define MOD3_TERMS N
#define MOD3_CYCLIC 1
#include "mod3_product.h"

void s3_mul(int8_t *h, const int8_t *f, const int8_t *g)
{
    mod3_product(h, f, g);
    uint8_t minus_last = (uint8_t)(3 - h[N - 1]); /* x^(N-1) is minus the sum of the lower powers */
    for (int i = 0; i < PADDED; i += SIMD_BYTES)
        simd_store8(h + i, nibbles_mod3(simd_load8(h + i) + minus_last));
    memset(h + N, 0, PADDED - N);
}
