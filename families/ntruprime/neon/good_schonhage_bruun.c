/* Multiplication by the FFTs of Good-Thomas, Schönhage and Bruun (ePrint 2023/1580, section 4.3).
 * With R = Z_Q[x]/(x^32 + 1):
 *
 *   Z_Q[x]/(x^1536 - 1)                   holds the plain product
 *   R[y]/(y^96 - 1)                       Schönhage: y = x^16, blocks of 16 padded to 32
 *   R[u, w]/(u^3 - 1, w^32 - 1)           Good-Thomas: y = uw
 *   96 copies of R                        radix 3 in u; five radix-2 layers in w, with root x^2
 *   192 of Z_Q[x]/(x^16 +- 1229 x^8 + 1)  Bruun
 *   384 of Z_Q[x]/(x^8 + alpha x^4 + 1)   Bruun, with alpha = +-58 and +-2116
 */
#include "good_schonhage_bruun.h"

#include "fold.h"
#include "poly.h"

static void schonhage_bruun_transform_small(int16_t *spectrum, const int8_t *g)
{
    gsb_small_good_schonhage(spectrum, g);
    gsb_small_radix3(spectrum);
    gsb_bruun(spectrum);
}

static void schonhage_bruun_transform_big(int16_t *spectrum, const int16_t *f)
{
    gsb_good_radix3(spectrum, f);
    gsb_schonhage(spectrum);
    gsb_bruun(spectrum);
}

/* Not inlined, so that its buffers and those of the ternary transform share the stack. */
static NOINLINE void schonhage_bruun_multiply(int16_t *h, const int16_t *f,
                                              const int16_t *g_spectrum)
{
    int16_t spectrum[GSB_SPECTRUM] ALIGNED, product[2 * PADDED] ALIGNED;
    schonhage_bruun_transform_big(spectrum, f);
    gsb_trinomial_products(spectrum, g_spectrum);
    gsb_bruun_inverse(spectrum);
    gsb_schonhage_inverse(spectrum);
    gsb_good_radix3_inverse(product, spectrum);
    rq_fold(h, product);
}

void rq_mul_small(int16_t *h, const int16_t *f, const int8_t *g)
{
    int16_t g_spectrum[GSB_SPECTRUM] ALIGNED;
    schonhage_bruun_transform_small(g_spectrum, g);
    schonhage_bruun_multiply(h, f, g_spectrum);
}

void rq_mul_small_pair(int16_t *h0, int16_t *h1, const int16_t *f0, const int16_t *f1,
                       const int8_t *g)
{
    int16_t g_spectrum[GSB_SPECTRUM] ALIGNED;
    schonhage_bruun_transform_small(g_spectrum, g);
    schonhage_bruun_multiply(h0, f0, g_spectrum);
    schonhage_bruun_multiply(h1, f1, g_spectrum);
}

void rq_mul(int16_t *h, const int16_t *f, const int16_t *g)
{
    int16_t g_spectrum[GSB_SPECTRUM] ALIGNED;
    schonhage_bruun_transform_big(g_spectrum, g);
    schonhage_bruun_multiply(h, f, g_spectrum);
}
