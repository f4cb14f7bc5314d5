/* The SHA-512 compression function: the message schedule on Neon, beside scalar rounds. */
#include "sha512_blocks.h"

#include "neon/sha512_step_tables.h"
#include "sha512_tables.h"

/* Makes words pass from Neon to the integer pipes through memory, which takes fewer instructions
 * than moving lanes. */
INLINE void sha512_hand_over(uint64_t (*words)[16])
{
    __asm__ volatile("" : "+m"(*words));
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
        for (size_t next = 16; next < 80; next += 16) {
            sha512_hand_over(&words);
            UNROLL
            for (unsigned t = 0; t < 16; t += 2)
                sha512_two_rounds_and_schedule(v, t, w, words, sha512_round_constants + next);
        }
        sha512_hand_over(&words);
        UNROLL
        for (unsigned t = 0; t < 16; t += 2)
            sha512_two_rounds(v, t, words);
        UNROLL
        for (unsigned i = 0; i < 8; i++)
            state[i] += v[i];
    }
}
