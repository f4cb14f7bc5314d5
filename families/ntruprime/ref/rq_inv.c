#include "invert.h"

void rq_inv(int16_t *h, const int16_t *f)
{
    invert(h, f, MOD_Q);
}
