/* The SHA-512 compression function with the SHA-512 instructions. Needs -march=armv8.2-a+sha3. */
#include "sha512_blocks.h"

#include <arm_neon.h>

#include "sha512_tables.h"

/* Rounds 2i and 2i + 1, where words is K + W for both. The pairs (a, b) to (g, h) stay where they
 * are in v, and their names move: (a, b) is v[-i mod 4]. */
INLINE void sha512h_two_rounds(uint64x2_t v[4], unsigned i, uint64x2_t words)
{
    uint64x2_t ab = v[(0 - i) & 3], cd = v[(1 - i) & 3], ef = v[(2 - i) & 3], gh = v[(3 - i) & 3];
    uint64x2_t t1 = vaddq_u64(gh, vextq_u64(words, words, 1));
    t1 = vsha512hq_u64(t1, vextq_u64(ef, gh, 1), vextq_u64(cd, ef, 1));
    v[(1 - i) & 3] = vaddq_u64(cd, t1);
    v[(3 - i) & 3] = vsha512h2q_u64(t1, cd, ab);
}

/* The next two words of the schedule, where w[i mod 8] holds the oldest two of the last sixteen. */
INLINE uint64x2_t sha512h_next_pair(const uint64x2_t w[8], unsigned i)
{
    uint64x2_t partial = vsha512su0q_u64(w[i & 7], w[(i + 1) & 7]);
    return vsha512su1q_u64(partial, w[(i + 7) & 7], vextq_u64(w[(i + 4) & 7], w[(i + 5) & 7], 1));
}

void sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks)
{
    for (; blocks > 0; blocks--, in += SHA512_BLOCK_BYTES) {
        uint64x2_t v[4], w[8];
        UNROLL
        for (unsigned i = 0; i < 4; i++)
            v[i] = vld1q_u64(state + 2 * i);
        UNROLL
        for (unsigned i = 0; i < 40; i++) {
            w[i & 7] = i < 8 ? vreinterpretq_u64_u8(vrev64q_u8(vld1q_u8(in + 16 * i)))
                             : sha512h_next_pair(w, i);
            sha512h_two_rounds(v, i,
                               vaddq_u64(w[i & 7], vld1q_u64(sha512_round_constants + 2 * i)));
        }
        UNROLL
        for (unsigned i = 0; i < 4; i++)
            vst1q_u64(state + 2 * i, vaddq_u64(v[i], vld1q_u64(state + 2 * i)));
    }
}
