#include "poly.h"
#include "schoolbook.h"

/* Also right for any |g| <= 64. */
void rq_mul_small(int16_t *h, const int16_t *f, const int8_t *g)
{
    _Static_assert(3 * P * HALF_Q * 64 <= 1 << 30, "the sums stay within MOD_Q's range");
    schoolbook(h, f, g, MOD_Q);
}

/* Writes g in base 64, so that each digit's product fits 32 bits. */
void rq_mul(int16_t *h, const int16_t *f, const int16_t *g)
{
    int8_t low[PADDED] ALIGNED, high[PADDED] ALIGNED;
    int16_t f_high[PADDED] ALIGNED;
    for (int i = 0; i < PADDED; i++) {
        low[i] = (int8_t)(g[i] & 63);
        high[i] = (int8_t)(g[i] >> 6);
    }
    rq_mul_small(h, f, low);
    rq_mul_small(f_high, f, high);
    for (int i = 0; i < PADDED; i++)
        h[i] = residue(h[i] + 64 * f_high[i], MOD_Q);
}
