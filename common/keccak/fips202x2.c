/* Two sponges in step, so that a permutation may take both states at once. */
#include "fips202x2.h"

#include <string.h>

static void keccakx2_absorb(keccakx2_state *state, size_t rate, const uint8_t *in0,
                            const uint8_t *in1, size_t length)
{
    memset(state, 0, sizeof *state);
    for (; length >= rate; length -= rate, in0 += rate, in1 += rate) {
        kemrig_keccak_add(state->lanes[0], in0, rate);
        kemrig_keccak_add(state->lanes[1], in1, rate);
        kemrig_keccak_permute_each(state->lanes, 2);
    }
    kemrig_keccak_add_last(state->lanes[0], rate, KECCAK_SHAKE, in0, length);
    kemrig_keccak_add_last(state->lanes[1], rate, KECCAK_SHAKE, in1, length);
}

/* Starts a new block, and discards what is left of the last one that it needs. */
static void keccakx2_squeeze(keccakx2_state *state, size_t rate, uint8_t *out0, uint8_t *out1,
                             size_t length)
{
    for (size_t done = 0; done < length; done += rate) {
        size_t step = length - done < rate ? length - done : rate;
        kemrig_keccak_permute_each(state->lanes, 2);
        memcpy(out0 + done, state->lanes[0], step);
        memcpy(out1 + done, state->lanes[1], step);
    }
}

#define FIPS202X2_DEFINE_SHAKE(bits, rate)                                                     \
    void shake##bits##x2_absorb(keccakx2_state *state, const uint8_t *in0, const uint8_t *in1, \
                                size_t length)                                                 \
    {                                                                                          \
        keccakx2_absorb(state, rate, in0, in1, length);                                        \
    }                                                                                          \
                                                                                               \
    void shake##bits##x2_squeezeblocks(uint8_t *out0, uint8_t *out1, size_t blocks,            \
                                       keccakx2_state *state)                                  \
    {                                                                                          \
        keccakx2_squeeze(state, rate, out0, out1, rate *blocks);                               \
    }                                                                                          \
                                                                                               \
    void shake##bits##x2(uint8_t *out0, uint8_t *out1, size_t out_length, const uint8_t *in0,  \
                         const uint8_t *in1, size_t in_length)                                 \
    {                                                                                          \
        keccakx2_state state;                                                                  \
        shake##bits##x2_absorb(&state, in0, in1, in_length);                                   \
        keccakx2_squeeze(&state, rate, out0, out1, out_length);                                \
    }

FIPS202X2_DEFINE_SHAKE(128, SHAKE128_RATE)
FIPS202X2_DEFINE_SHAKE(256, SHAKE256_RATE)
