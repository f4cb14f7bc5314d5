#include "poly.h"
#include "schoolbook.h"
#include "widen.h"

void r3_mul(int8_t *h, const int8_t *f, const int8_t *g)
{
    int16_t wide[PADDED], product[PADDED];
    widen_small(wide, f);
    schoolbook(product, wide, g, MOD_3);
    narrow_small(h, product);
}
