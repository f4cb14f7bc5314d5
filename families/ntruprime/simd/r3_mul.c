#include "poly.h"

#define MOD3_TERMS P
#define MOD3_CYCLIC 0
#include "mod3_product.h"

void r3_mul(int8_t *h, const int8_t *f, const int8_t *g)
{
    mod3_product(h, f, g);
}
