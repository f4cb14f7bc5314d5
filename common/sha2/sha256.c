/* SHA-224 and SHA-256 (FIPS 180-4, section 6.2.2). */
#include "sha256_tables.h"
#include "sha2_padding.h"

INLINE uint32_t sha256_rotate(uint32_t x, unsigned n)
{
    return x >> n | x << (32 - n);
}

static void sha256_schedule(uint32_t w[64], const uint8_t *block)
{
    memcpy(w, block, 16 * sizeof *w);
    for (unsigned t = 0; t < 16; t++)
        w[t] = big_endian32(w[t]);
    for (unsigned t = 16; t < 64; t++) {
        uint32_t x = w[t - 15], y = w[t - 2];
        uint32_t sigma0 = sha256_rotate(x, 7) ^ sha256_rotate(x, 18) ^ x >> 3;
        uint32_t sigma1 = sha256_rotate(y, 17) ^ sha256_rotate(y, 19) ^ y >> 10;
        w[t] = w[t - 16] + sigma0 + w[t - 7] + sigma1;
    }
}

static void sha256_rounds(uint32_t state[8], const uint32_t w[64])
{
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (unsigned t = 0; t < 64; t++) {
        uint32_t sum0 = sha256_rotate(a, 2) ^ sha256_rotate(a, 13) ^ sha256_rotate(a, 22);
        uint32_t sum1 = sha256_rotate(e, 6) ^ sha256_rotate(e, 11) ^ sha256_rotate(e, 25);
        uint32_t t1 = h + sha256_round_constants[t] + w[t] + (g ^ (e & (f ^ g))) + sum1;
        uint32_t t2 = (b ^ ((a ^ b) & (b ^ c))) + sum0;
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void sha256_blocks(uint32_t state[8], const uint8_t *in, size_t blocks)
{
    uint32_t w[64];
    for (size_t i = 0; i < blocks; i++) {
        sha256_schedule(w, in + 64 * i);
        sha256_rounds(state, w);
    }
}

SHA2_DEFINE_PADDING(sha256, uint32_t, big_endian32)
SHA2_DEFINE_API(224, sha256)
SHA2_DEFINE_API(256, sha256)
