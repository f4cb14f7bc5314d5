/* Batch key generation by Montgomery's trick: invert the product of all the f, and of all the g,
 * then peel off one factor at a time.
 *
 * Until it is finished, key i holds its own working state, so the stack does not grow with the
 * batch: the product of the earlier f where the public key goes, g where its inverse goes, and the
 * product of the earlier g where rho goes. */
#include "ct.h"
#include "sntrup.h"

/* One singular g redraws them all. x^761 - x - 1 has no factor of degree below 19 modulo 3. */
_Static_assert(P == 761, "a batch needs singular g to be very rare");

enum { SK_G = SK_G_INVERSE, SK_EARLIER_G = SK_RHO };

/* Draws every g, and gives the inverse of their product. */
static int draw_all_g(int8_t *inverse, uint8_t *sks, size_t count)
{
    int8_t g[PADDED] ALIGNED, product[PADDED] ALIGNED, next[PADDED] ALIGNED;
    int singular;
    do {
        memset(product, 0, sizeof product);
        product[0] = 1;
        for (size_t i = 0; i < count; i++) {
            uint8_t *sk = sks + i * CRYPTO_SECRETKEYBYTES;
            if (random_small(g) != 0)
                return -1;
            small_encode(sk + SK_G, g);
            small_encode(sk + SK_EARLIER_G, product);
            r3_mul(next, product, g);
            memcpy(product, next, sizeof product);
        }
        singular = r3_inv(inverse, product);
        declassify(&singular, sizeof singular); /* tells only of g that are thrown away */
    } while (singular);
    return 0;
}

/* Draws every f, and gives the inverse of three times their product. */
static int draw_all_f(int16_t *inverse, uint8_t *sks, size_t count)
{
    static const int16_t three[PADDED] ALIGNED = {3};
    int8_t f[PADDED] ALIGNED;
    int16_t product[PADDED] ALIGNED = {1}, next[PADDED] ALIGNED;
    for (size_t i = 0; i < count; i++) {
        uint8_t *sk = sks + i * CRYPTO_SECRETKEYBYTES;
        if (random_short(f) != 0)
            return -1;
        small_encode(sk + SK_F, f);
        rq_encode(sk + SK_PK, product);
        rq_mul_small(next, product, f);
        memcpy(product, next, sizeof product);
    }
    rq_mul(next, product, three);
    rq_inv(inverse, next);
    return 0;
}

/* Finishes the last unfinished key, and takes its f and g out of the two inverted products. */
static int peel_key(uint8_t *pk, uint8_t *sk, int16_t *all_f_inverse, int8_t *all_g_inverse)
{
    int8_t f[PADDED] ALIGNED, g[PADDED] ALIGNED, g_inverse[PADDED] ALIGNED, small[PADDED] ALIGNED;
    int16_t f_inverse[PADDED] ALIGNED, big[PADDED] ALIGNED;

    small_decode(g, sk + SK_G);
    small_decode(small, sk + SK_EARLIER_G);
    r3_mul(g_inverse, all_g_inverse, small);
    r3_mul(small, all_g_inverse, g);
    memcpy(all_g_inverse, small, sizeof small);

    small_decode(f, sk + SK_F);
    rq_decode(big, sk + SK_PK);
    rq_mul(f_inverse, all_f_inverse, big);
    rq_mul_small(big, all_f_inverse, f);
    memcpy(all_f_inverse, big, sizeof big);

    rq_mul_small(big, f_inverse, g);
    return sntrup_finish_keys(pk, sk, g_inverse, big);
}

int scheme_keypair_batch(uint8_t *pks, uint8_t *sks, size_t count)
{
    int8_t all_g_inverse[PADDED] ALIGNED;
    int16_t all_f_inverse[PADDED] ALIGNED;
    if (draw_all_g(all_g_inverse, sks, count) != 0 || draw_all_f(all_f_inverse, sks, count) != 0)
        return -1;
    for (size_t i = count; i-- > 0;)
        if (peel_key(pks + i * CRYPTO_PUBLICKEYBYTES, sks + i * CRYPTO_SECRETKEYBYTES,
                     all_f_inverse, all_g_inverse) != 0)
            return -1;
    return 0;
}
