#include "divsteps.h"
#include "poly.h"

void s3_inv(int8_t *h, const int8_t *f)
{
    memset(h, 0, PADDED);
    invert_modulo_phi(h, f, 3);
}
