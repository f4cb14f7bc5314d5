#include "invert.h"
#include "widen.h"

int r3_inv(int8_t *h, const int8_t *g)
{
    int16_t wide[PADDED], inverse[PADDED];
    widen_small(wide, g);
    int singular = invert(inverse, wide, MOD_3);
    narrow_small(h, inverse);
    return singular;
}
