#include "invert.h"

void s3_inv(int8_t *h, const int8_t *f)
{
    int16_t wide[N - 1], inverse[PADDED];
    for (int i = 0; i < N - 1; i++)
        wide[i] = f[i];
    invert(inverse, wide, MOD_3);
    for (int i = 0; i < PADDED; i++)
        h[i] = (int8_t)inverse[i];
}
