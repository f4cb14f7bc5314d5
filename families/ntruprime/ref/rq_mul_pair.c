/* For any multiplier that does not share work between two products. */
#include "poly.h"

void rq_mul_small_pair(int16_t *h0, int16_t *h1, const int16_t *f0, const int16_t *f1,
                       const int8_t *g)
{
    rq_mul_small(h0, f0, g);
    rq_mul_small(h1, f1, g);
}
