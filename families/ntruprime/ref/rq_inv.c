#include "divsteps.h"
#include "poly.h"

void rq_inv(int16_t *h, const int16_t *f)
{
    invert_by_divsteps(h, f, MOD_Q);
}
