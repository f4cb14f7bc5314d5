/* Sampling. All the sponges of one call advance in step, so that Keccak can permute several at
 * once, and their output is parsed where it lies in the states. */
#include <string.h>

#include "keccak.h"
#include "neon/bit_lanes.h"
#include "neon/gather_tables.h"
#include "poly.h"

enum {
    BLOCK_CANDIDATES = SHAKE128_RATE * 8 / 12,
    /* Fewer blocks never fill a polynomial, and so many do 99 times in 100. */
    USUAL_BLOCKS = 3,
};

/* A sponge that has absorbed the seed, then the low suffix_length bytes of suffix. */
static void start_sponge(uint64_t state[25], size_t rate, const uint8_t *seed, size_t suffix,
                         size_t suffix_length)
{
    uint8_t input[SEED_BYTES + 2];
    memcpy(input, seed, SEED_BYTES);
    input[SEED_BYTES] = (uint8_t)suffix;
    input[SEED_BYTES + 1] = (uint8_t)(suffix >> 8);
    memset(state, 0, 25 * sizeof *state);
    kemrig_keccak_add_last(state, rate, KECCAK_SHAKE, input, SEED_BYTES + suffix_length);
}

/* Counts the candidates below Q in a block and moves them to out, which has room for all. */
static size_t accept_block_vartime(int16_t *out, const uint64_t state[25])
{
    /* Summed over the accepted lanes: a mask of them in the low byte, and their number above. */
    static const uint16_t weights[8] = {257, 258, 260, 264, 272, 288, 320, 384};
    size_t count = 0;
    for (size_t i = 0; i < SHAKE128_RATE; i += 12) {
        int16x8_t x = unpack_lanes((const uint8_t *)state + i, 12);
        size_t accepted = vaddvq_u16(vandq_u16(vcltq_s16(x, vdupq_n_s16(Q)), vld1q_u16(weights)));
        uint8x16_t gather = vld1q_u8(gather_lanes[accepted & 255]);
        vst1q_s16(out + count, vreinterpretq_s16_u8(vqtbl1q_u8(vreinterpretq_u8_s16(x), gather)));
        count += accepted >> 8;
    }
    return count;
}

/* Adds a block's coefficients to the `filled` that f has, and returns how many it then has. */
static size_t extend_vartime(poly *f, size_t filled, const uint64_t state[25])
{
    if (filled + BLOCK_CANDIDATES <= N)
        return filled + accept_block_vartime(f->c + filled, state);
    int16_t accepted[BLOCK_CANDIDATES];
    size_t count = accept_block_vartime(accepted, state);
    count = count < N - filled ? count : N - filled;
    memcpy(f->c + filled, accepted, count * sizeof *accepted);
    return filled + count;
}

void sample_matrix(poly *a, const uint8_t *rho, size_t transposed)
{
    uint64_t states[K * K][25];
    size_t filled[K * K] = {0};
    for (size_t i = 0; i < K; i++)
        for (size_t j = 0; j < K; j++)
            start_sponge(states[transposed ? K * j + i : K * i + j], SHAKE128_RATE, rho, j | i << 8,
                         2);
    for (size_t block = 0; block < USUAL_BLOCKS; block++) {
        kemrig_keccak_permute_each(states, K * K);
        ROLLED
        for (size_t i = 0; i < K * K; i++)
            filled[i] = extend_vartime(&a[i], filled[i], states[i]);
    }
    ROLLED
    for (size_t i = 0; i < K * K; i++) {
        while (filled[i] < N) {
            kemrig_keccak_permute_each(&states[i], 1);
            filled[i] = extend_vartime(&a[i], filled[i], states[i]);
        }
    }
}

/* The ones in the low eta bits of each byte, less those in the next eta bits. */
INLINE int8x16_t bit_balance(uint8x16_t x, unsigned eta)
{
    uint8_t low = (uint8_t)((1u << eta) - 1);
    uint8x16_t plus = vcntq_u8(vandq_u8(x, vdupq_n_u8(low)));
    uint8x16_t minus = vcntq_u8(vandq_u8(x, vdupq_n_u8((uint8_t)(low << eta))));
    return vreinterpretq_s8_u8(vsubq_u8(plus, minus));
}

INLINE void store_widened(int16_t *c, int8x16_t x)
{
    vst1q_s16(c, vmovl_s8(vget_low_s8(x)));
    vst1q_s16(c + 8, vmovl_high_s8(x));
}

/* From 128 bytes. */
static void binomial_eta2(poly *f, const uint8_t *bytes)
{
    for (size_t i = 0; i < N / 2; i += 16) {
        uint8x16_t x = vld1q_u8(bytes + i);
        int8x16_t even = bit_balance(x, 2), odd = bit_balance(vshrq_n_u8(x, 4), 2);
        store_widened(f->c + 2 * i, vzip1q_s8(even, odd));
        store_widened(f->c + 2 * i + 16, vzip2q_s8(even, odd));
    }
}

/* From 192 bytes, with 16 readable after them. */
static void binomial_eta3(poly *f, const uint8_t *bytes)
{
    for (size_t i = 0; i < N / 16; i++) {
        uint8x16_t first = vreinterpretq_u8_s16(unpack_lanes(bytes + 12 * i, 6));
        uint8x16_t second = vreinterpretq_u8_s16(unpack_lanes(bytes + 12 * i + 6, 6));
        store_widened(f->c + 16 * i, bit_balance(vuzp1q_u8(first, second), 3));
    }
}

/* These take a second block. Until it comes, each polynomial holds its first. */
static void sample_eta3(poly *f, uint64_t states[][25], size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(&f[i], states[i], SHAKE256_RATE);
    kemrig_keccak_permute_each(states, count);
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[64 * 3 + 16];
        memcpy(bytes, &f[i], SHAKE256_RATE);
        memcpy(bytes + SHAKE256_RATE, states[i], sizeof bytes - SHAKE256_RATE);
        binomial_eta3(&f[i], bytes);
    }
}

void sample_noise(poly *f, const uint8_t *seed, size_t eta1_count, size_t eta2_count)
{
    uint64_t states[2 * K + 1][25];
    size_t count = eta1_count + eta2_count, eta3_count = ETA1 == 3 ? eta1_count : 0;
    for (size_t i = 0; i < count; i++)
        start_sponge(states[i], SHAKE256_RATE, seed, i, 1);
    kemrig_keccak_permute_each(states, count);
    if (eta3_count > 0)
        sample_eta3(f, states, eta3_count);
    for (size_t i = eta3_count; i < count; i++)
        binomial_eta2(&f[i], (const uint8_t *)states[i]);
}
