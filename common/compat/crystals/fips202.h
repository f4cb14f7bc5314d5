/* SHA-3 and SHAKE behind the API of pq-crystals. Unlike PQClean's, its absorb is incremental. */
#ifndef KEMRIG_CRYSTALS_FIPS202_H
#define KEMRIG_CRYSTALS_FIPS202_H

#include "../../keccak/keccak.h"

typedef kemrig_keccak keccak_state;

#define CRYSTALS_DEFINE_SHAKE(shake, rate)                                                        \
    static inline void shake##_init(keccak_state *state)                                          \
    {                                                                                             \
        kemrig_keccak_init(state);                                                                \
    }                                                                                             \
                                                                                                  \
    static inline void shake##_absorb(keccak_state *state, const uint8_t *in, size_t length)      \
    {                                                                                             \
        kemrig_keccak_absorb(state, rate, in, length);                                            \
    }                                                                                             \
                                                                                                  \
    static inline void shake##_finalize(keccak_state *state)                                      \
    {                                                                                             \
        kemrig_keccak_pad(state, rate, KECCAK_SHAKE);                                             \
    }                                                                                             \
                                                                                                  \
    static inline void shake##_absorb_once(keccak_state *state, const uint8_t *in, size_t length) \
    {                                                                                             \
        shake##_init(state);                                                                      \
        shake##_absorb(state, in, length);                                                        \
        shake##_finalize(state);                                                                  \
    }                                                                                             \
                                                                                                  \
    static inline void shake##_squeeze(uint8_t *out, size_t length, keccak_state *state)          \
    {                                                                                             \
        kemrig_keccak_squeeze(state, rate, out, length);                                          \
    }                                                                                             \
                                                                                                  \
    static inline void shake##_squeezeblocks(uint8_t *out, size_t blocks, keccak_state *state)    \
    {                                                                                             \
        shake##_squeeze(out, (rate) * blocks, state);                                             \
    }                                                                                             \
                                                                                                  \
    static inline void shake(uint8_t *out, size_t out_length, const uint8_t *in, size_t length)   \
    {                                                                                             \
        kemrig_keccak_hash(rate, KECCAK_SHAKE, out, out_length, in, length);                      \
    }

CRYSTALS_DEFINE_SHAKE(shake128, SHAKE128_RATE)
CRYSTALS_DEFINE_SHAKE(shake256, SHAKE256_RATE)

static inline void sha3_256(uint8_t out[32], const uint8_t *in, size_t length)
{
    kemrig_keccak_hash(SHA3_256_RATE, KECCAK_SHA3, out, 32, in, length);
}

static inline void sha3_512(uint8_t out[64], const uint8_t *in, size_t length)
{
    kemrig_keccak_hash(SHA3_512_RATE, KECCAK_SHA3, out, 64, in, length);
}

#endif
