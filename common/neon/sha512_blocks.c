/* The SHA-512 compression function: the message schedule on Neon, beside scalar rounds. */
#include "sha512_blocks.h"

#include <arm_neon.h>

#include "sha512_round.h"
#include "sha512_tables.h"

#define SHA512_ROTATE_PAIR(x, n) vsraq_n_u64(vshlq_n_u64(x, 64 - (n)), x, n)

/* The next two words of the schedule, where w[i mod 8] holds the oldest two of the last sixteen. */
INLINE uint64x2_t sha512_next_pair(const uint64x2_t w[8], unsigned i)
{
    uint64x2_t x = vextq_u64(w[i & 7], w[(i + 1) & 7], 1), y = w[(i + 7) & 7];
    uint64x2_t sigma0 = SHA512_ROTATE_PAIR(x, 1) ^ SHA512_ROTATE_PAIR(x, 8) ^ vshrq_n_u64(x, 7);
    uint64x2_t sigma1 = SHA512_ROTATE_PAIR(y, 19) ^ SHA512_ROTATE_PAIR(y, 61) ^ vshrq_n_u64(y, 6);
    return w[i & 7] + vextq_u64(w[(i + 4) & 7], w[(i + 5) & 7], 1) + sigma0 + sigma1;
}

void sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks)
{
    for (; blocks > 0; blocks--, in += SHA512_BLOCK_BYTES) {
        uint64_t v[8], words[16] ALIGNED;
        uint64x2_t w[8];
        UNROLL
        for (unsigned i = 0; i < 8; i++) {
            v[i] = state[i];
            w[i] = vreinterpretq_u64_u8(vrev64q_u8(vld1q_u8(in + 16 * i)));
            vst1q_u64(words + 2 * i, w[i] + vld1q_u64(sha512_round_constants + 2 * i));
        }
        ROLLED
        for (const uint64_t *k = sha512_round_constants + 16; k < sha512_round_constants + 80;
             k += 16) {
            __asm__("" : "+m"(words));
            UNROLL
            for (unsigned i = 0; i < 8; i++) {
                sha512_round(v, 2 * i, words[2 * i]);
                sha512_round(v, 2 * i + 1, words[2 * i + 1]);
                w[i] = sha512_next_pair(w, i);
                vst1q_u64(words + 2 * i, w[i] + vld1q_u64(k + 2 * i));
            }
        }
        __asm__("" : "+m"(words));
        UNROLL
        for (unsigned t = 0; t < 16; t++)
            sha512_round(v, t, words[t]);
        UNROLL
        for (unsigned i = 0; i < 8; i++)
            state[i] += v[i];
    }
}
