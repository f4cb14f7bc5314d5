/* K-PKE (FIPS 203, section 5), with the standard's names. */
#include "ct.h"
#include "fips202.h"
#include "scheme.h"

void pke_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *seed, size_t seed_length)
{
    uint8_t seeds[2 * SEED_BYTES], *rho = seeds, *sigma = seeds + SEED_BYTES;
    poly a[K * K], t[K], noise[2 * K], *s = noise, *e = noise + K;

    sha3_512(seeds, seed, seed_length);
    declassify(rho, SEED_BYTES);
    sample_matrix(a, rho, 0);
    sample_noise(noise, sigma, 2 * K, 0);
    for (size_t i = 0; i < 2 * K; i++)
        ntt(&noise[i]);

    matrix_multiply(t, a, s, K);
    for (size_t i = 0; i < K; i++) {
        poly_add(&t[i], &e[i]);
        poly_encode(pk + i * POLY_BYTES, &t[i]);
        poly_encode(sk + i * POLY_BYTES, &s[i]);
    }
    memcpy(pk + VECTOR_BYTES, rho, SEED_BYTES);
}

/* With t as a last row under the transpose of A, and e2 after e1, v is the last entry of u. */
void pke_encrypt(uint8_t *ct, const uint8_t *pk, const uint8_t *message, const uint8_t *coins)
{
    poly a[(K + 1) * K], *t = a + K * K, u[K + 1], *v = u + K;
    poly noise[2 * K + 1], *y = noise, *e = noise + K;

    sample_matrix(a, pk + VECTOR_BYTES, 1);
    sample_noise(noise, coins, K, K + 1);
    for (size_t i = 0; i < K; i++) {
        poly_decode(&t[i], pk + i * POLY_BYTES);
        ntt(&y[i]);
    }

    matrix_multiply(u, a, y, K + 1);
    for (size_t i = 0; i < K + 1; i++) {
        ntt_inverse(&u[i]);
        poly_add(&u[i], &e[i]);
    }
    poly *mu = y; /* y has served */
    decompress_message(mu, message);
    poly_add(v, mu);

    for (size_t i = 0; i < K; i++)
        compress_u(ct + i * U_BYTES, &u[i]);
    compress_v(ct + K * U_BYTES, v);
}

void pke_decrypt(uint8_t *message, const uint8_t *sk, const uint8_t *ct)
{
    poly s[K], u[K], product, w;

    for (size_t i = 0; i < K; i++) {
        poly_decode(&s[i], sk + i * POLY_BYTES);
        decompress_u(&u[i], ct + i * U_BYTES);
        ntt(&u[i]);
    }
    matrix_multiply(&product, s, u, 1);
    ntt_inverse(&product);

    decompress_v(&w, ct + K * U_BYTES);
    poly_sub(&w, &product);
    compress_message(message, &w);
}
