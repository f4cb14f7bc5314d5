/* The sponge on two states, one in each half of a vector. */
#include "fips202x2.h"

#include <string.h>

#include "keccak_rounds.h"
#include "share.h"

KECCAK_DEFINE_PERMUTATION(keccakx2_f1600, v128)

INLINE void keccakx2_add_block(keccakx2_state *state, size_t rate, const uint8_t *in0,
                               const uint8_t *in1)
{
    for (size_t i = 0; i < rate / 8; i++)
        state->s[i] ^=
            vreinterpretq_u64_u8(vcombine_u8(vld1_u8(in0 + 8 * i), vld1_u8(in1 + 8 * i)));
}

INLINE void keccakx2_absorb(keccakx2_state *state, size_t rate, const uint8_t *in0,
                            const uint8_t *in1, size_t length)
{
    SHARE_BEGIN();
    memset(state, 0, sizeof *state);
    for (; length >= rate; length -= rate, in0 += rate, in1 += rate) {
        keccakx2_add_block(state, rate, in0, in1);
        keccakx2_f1600(state->s);
    }
    uint8_t last[2][SHAKE128_RATE] = {{0}};
    if (length > 0) {
        memcpy(last[0], in0, length);
        memcpy(last[1], in1, length);
    }
    for (unsigned half = 0; half < 2; half++) {
        last[half][length] = KECCAK_SHAKE;
        last[half][rate - 1] |= 0x80;
    }
    keccakx2_add_block(state, rate, last[0], last[1]);
    SHARE_END(SHARE_SHA3);
}

/* Starts a new block, and discards what is left of the last one that it needs. */
INLINE void keccakx2_squeeze(keccakx2_state *state, size_t rate, uint8_t *out0, uint8_t *out1,
                             size_t length)
{
    SHARE_BEGIN();
    for (size_t done = 0; done < length; done += rate) {
        size_t step = length - done < rate ? length - done : rate, whole = step & ~(size_t)7;
        keccakx2_f1600(state->s);
        for (size_t i = 0; i < whole; i += 8) {
            uint8x16_t pair = vreinterpretq_u8_u64(state->s[i >> 3]);
            vst1_u8(out0 + done + i, vget_low_u8(pair));
            vst1_u8(out1 + done + i, vget_high_u8(pair));
        }
        const uint8_t *rest = (const uint8_t *)&state->s[whole >> 3];
        for (size_t i = whole; i < step; i++) {
            out0[done + i] = rest[i - whole];
            out1[done + i] = rest[i - whole + 8];
        }
    }
    SHARE_END(SHARE_SHA3);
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
