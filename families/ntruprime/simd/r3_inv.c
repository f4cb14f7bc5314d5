#include "poly.h"

#define MOD3_DEGREE P
#include "mod3_inverse.h"

int r3_inv(int8_t *h, const int8_t *g)
{
    static const int8_t modulus[P + 1] = {[0] = 1, [P - 1] = -1, [P] = -1};
    memset(h + P, 0, PADDED - P);
    return mod3_inverse(h, g, modulus);
}
