/* The SHA-512 compression function, with the message schedule on vectors, two words at a time and
 * sixteen rounds ahead of the scalar ones. */
#include <string.h>

#include "avx2/ymm.h"
#include "sha512_round.h"
#include "sha512_tables.h"

INLINE __m128i sha512_turn_pair(__m128i x, int n)
{
    return _mm_srli_epi64(x, n) ^ _mm_slli_epi64(x, 64 - n);
}

/* Replaces W[t - 16] and its neighbour by W[t] and its, for t = 2i, in a window of eight pairs. */
INLINE void sha512_schedule_pair(__m128i w[8], unsigned i)
{
    __m128i x = _mm_alignr_epi8(w[(i + 1) & 7], w[i], 8), y = w[(i + 7) & 7];
    __m128i turned_8 = _mm_shuffle_epi8(x, _mm_set_epi64x(0x080f0e0d0c0b0a09, 0x0007060504030201));
    __m128i sigma0 = sha512_turn_pair(x, 1) ^ turned_8 ^ _mm_srli_epi64(x, 7);
    __m128i sigma1 = sha512_turn_pair(y, 19) ^ sha512_turn_pair(y, 61) ^ _mm_srli_epi64(y, 6);
    __m128i seventh = _mm_alignr_epi8(w[(i + 5) & 7], w[(i + 4) & 7], 8);
    w[i] = _mm_add_epi64(_mm_add_epi64(_mm_add_epi64(w[i], seventh), sigma0), sigma1);
}

/* Stores K + W for a pair. Through memory it costs the rounds less than an extraction does. */
INLINE void sha512_publish(uint64_t words[16], const __m128i w[8], unsigned first, unsigned i)
{
    __m128i constants = xmm_load(sha512_round_constants + first + 2 * i);
    _mm_storeu_si128((void *)(words + 2 * i), _mm_add_epi64(w[i], constants));
    __asm__("" : "+m"(*(uint64_t(*)[2])(words + 2 * i)));
}

static void sha512_compress(uint64_t state[8], const uint8_t *block)
{
    uint64_t v[8], words[16] ALIGNED;
    __m128i w[8], big_endian = _mm_set_epi64x(0x08090a0b0c0d0e0f, 0x0001020304050607);
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        v[i] = state[i];
        w[i] = _mm_shuffle_epi8(xmm_load(block + 16 * i), big_endian);
        sha512_publish(words, w, 0, i);
    }
    ROLLED
    for (unsigned next = 16; next < 80; next += 16) {
        UNROLL
        for (unsigned i = 0; i < 8; i++) {
            sha512_round(v, 2 * i, words[2 * i]);
            sha512_round(v, 2 * i + 1, words[2 * i + 1]);
            sha512_schedule_pair(w, i);
            sha512_publish(words, w, next, i);
        }
    }
    UNROLL
    for (unsigned t = 0; t < 16; t++)
        sha512_round(v, t, words[t]);
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        __asm__("" : "+r"(v[i])); /* or the sums go through vectors, and wait for their stores */
        state[i] += v[i];
    }
}

void sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++)
        sha512_compress(state, in + i * SHA512_BLOCK_BYTES);
}
