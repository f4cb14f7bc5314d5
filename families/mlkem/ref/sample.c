/* Sampling (FIPS 203, section 4.2.2). */
#include <string.h>

#include "bit_fields.h"
#include "fips202.h"
#include "poly.h"

/* Algorithm 7, on rho || column || row. */
static void sample_ntt_vartime(poly *f, const uint8_t *rho, size_t row, size_t column)
{
    uint8_t seed[SEED_BYTES + 2], block[SHAKE128_RATE];
    memcpy(seed, rho, SEED_BYTES);
    seed[SEED_BYTES] = (uint8_t)column;
    seed[SEED_BYTES + 1] = (uint8_t)row;

    shake128ctx xof;
    shake128_absorb(&xof, seed, sizeof seed);
    for (size_t j = 0; j < N;) {
        shake128_squeezeblocks(block, 1, &xof);
        for (const uint8_t *c = block; c < block + sizeof block && j < N; c += 3) {
            int d1 = c[0] | (c[1] & 15) << 8, d2 = c[1] >> 4 | c[2] << 4;
            if (d1 < Q)
                f->c[j++] = (int16_t)d1;
            if (d2 < Q && j < N)
                f->c[j++] = (int16_t)d2;
        }
    }
}

void sample_matrix(poly *a, const uint8_t *rho, size_t transposed)
{
    for (size_t i = 0; i < K; i++)
        for (size_t j = 0; j < K; j++)
            sample_ntt_vartime(&a[transposed ? K * j + i : K * i + j], rho, i, j);
}

/* Algorithm 8, on PRF(seed, nonce). */
static void sample_poly_cbd(poly *f, const uint8_t *seed, size_t nonce, unsigned eta)
{
    uint8_t input[SEED_BYTES + 1], bytes[64 * ETA1];
    memcpy(input, seed, SEED_BYTES);
    input[SEED_BYTES] = (uint8_t)nonce;
    shake256(bytes, 64 * eta, input, sizeof input);

    unpack_bits((uint16_t *)f->c, bytes, N, 2 * eta);
    for (size_t i = 0; i < N; i++) {
        int bits = f->c[i], sum = 0;
        for (unsigned j = 0; j < eta; j++)
            sum += (bits >> j & 1) - (bits >> (eta + j) & 1);
        f->c[i] = (int16_t)sum;
    }
}

void sample_noise(poly *f, const uint8_t *seed, size_t eta1_count, size_t eta2_count)
{
    for (size_t i = 0; i < eta1_count; i++)
        sample_poly_cbd(&f[i], seed, i, ETA1);
    for (size_t i = eta1_count; i < eta1_count + eta2_count; i++)
        sample_poly_cbd(&f[i], seed, i, ETA2);
}
