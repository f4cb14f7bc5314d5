/* The SHA-512 compression function in portable C (FIPS 180-4, section 6.4.2). */
#include "sha512_blocks.h"

#include <string.h>

#include "byte_order.h"
#include "sha512_round.h"
#include "sha512_tables.h"

/* Replaces W[t - 16] by W[t] in a window that is indexed modulo 16. */
INLINE void sha512_schedule(uint64_t w[16], unsigned t)
{
    uint64_t x = w[(t - 15) & 15], y = w[(t - 2) & 15];
    uint64_t sigma0 = sha512_rotate(x, 1) ^ sha512_rotate(x, 8) ^ x >> 7;
    uint64_t sigma1 = sha512_rotate(y, 19) ^ sha512_rotate(y, 61) ^ y >> 6;
    w[t & 15] += sigma0 + w[(t - 7) & 15] + sigma1;
}

static void sha512_compress(uint64_t state[8], const uint8_t *block)
{
    uint64_t v[8], w[16];
    memcpy(v, state, sizeof v);
    memcpy(w, block, sizeof w);
    for (unsigned t = 0; t < 16; t++)
        w[t] = big_endian64(w[t]);

    ROLLED
    for (unsigned first = 0; first < 80; first += 16) {
        UNROLL
        for (unsigned t = 0; t < 16; t++) {
            if (first > 0)
                sha512_schedule(w, t);
            sha512_round(v, t, sha512_round_constants[first + t] + w[t]);
        }
    }
    for (unsigned i = 0; i < 8; i++)
        state[i] += v[i];
}

void sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++)
        sha512_compress(state, in + i * SHA512_BLOCK_BYTES);
}
