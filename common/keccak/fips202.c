/* SHA-3, SHAKE and cSHAKE as calls on the sponge. */
#include "fips202.h"

#include "contexts.h"
#include "ct.h"
#include "share.h"

/* Starts cSHAKE with the block bytepad(encode_string("") || encode_string(custom), rate). */
static void cshake_start(kemrig_keccak *ctx, size_t rate, uint16_t custom)
{
    const uint8_t block[SHAKE128_RATE] = {
        1, (uint8_t)rate, 1, 0, 1, 16, (uint8_t)custom, (uint8_t)(custom >> 8)};
    kemrig_keccak_init(ctx);
    kemrig_keccak_absorb(ctx, rate, block, rate);
}

#define FIPS202_DEFINE_CONTEXT(name)                                    \
    void name##_ctx_clone(kemrig_keccak *to, const kemrig_keccak *from) \
    {                                                                   \
        *to = *from;                                                    \
        CONTEXT_ACQUIRE(CONTEXT_SHA3);                                  \
    }                                                                   \
                                                                        \
    void name##_ctx_release(kemrig_keccak *ctx)                         \
    {                                                                   \
        CONTEXT_RELEASE(CONTEXT_SHA3);                                  \
        ct_wipe(ctx, sizeof *ctx);                                      \
    }

#define FIPS202_DEFINE_INCREMENTAL(name, rate)                               \
    void name##_init(kemrig_keccak *ctx)                                     \
    {                                                                        \
        CONTEXT_ACQUIRE(CONTEXT_SHA3);                                       \
        kemrig_keccak_init(ctx);                                             \
    }                                                                        \
                                                                             \
    void name##_absorb(kemrig_keccak *ctx, const uint8_t *in, size_t length) \
    {                                                                        \
        kemrig_keccak_absorb(ctx, rate, in, length);                         \
    }                                                                        \
                                                                             \
    FIPS202_DEFINE_CONTEXT(name)

#define FIPS202_DEFINE_SHA3(bits, rate)                                   \
    void sha3_##bits(uint8_t *out, const uint8_t *in, size_t length)      \
    {                                                                     \
        kemrig_keccak_hash(rate, KECCAK_SHA3, out, bits / 8, in, length); \
    }                                                                     \
                                                                          \
    void sha3_##bits##_inc_finalize(uint8_t *out, kemrig_keccak *ctx)     \
    {                                                                     \
        CONTEXT_RELEASE(CONTEXT_SHA3);                                    \
        kemrig_keccak_pad(ctx, rate, KECCAK_SHA3);                        \
        kemrig_keccak_squeeze(ctx, rate, out, bits / 8);                  \
    }                                                                     \
                                                                          \
    FIPS202_DEFINE_INCREMENTAL(sha3_##bits##_inc, rate)

#define FIPS202_DEFINE_SHAKE(bits, rate)                                                   \
    void shake##bits(uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length) \
    {                                                                                      \
        kemrig_keccak_hash(rate, KECCAK_SHAKE, out, out_length, in, in_length);            \
    }                                                                                      \
                                                                                           \
    void shake##bits##_absorb(kemrig_keccak *ctx, const uint8_t *in, size_t length)        \
    {                                                                                      \
        SHARE_BEGIN();                                                                     \
        kemrig_keccak_init(ctx);                                                           \
        kemrig_keccak_absorb(ctx, rate, in, length);                                       \
        kemrig_keccak_pad(ctx, rate, KECCAK_SHAKE);                                        \
        CONTEXT_ACQUIRE(CONTEXT_SHA3);                                                     \
        SHARE_END(SHARE_SHA3);                                                             \
    }                                                                                      \
                                                                                           \
    void shake##bits##_squeezeblocks(uint8_t *out, size_t blocks, kemrig_keccak *ctx)      \
    {                                                                                      \
        kemrig_keccak_squeeze(ctx, rate, out, rate *blocks);                               \
    }                                                                                      \
                                                                                           \
    void shake##bits##_inc_finalize(kemrig_keccak *ctx)                                    \
    {                                                                                      \
        kemrig_keccak_pad(ctx, rate, KECCAK_SHAKE);                                        \
    }                                                                                      \
                                                                                           \
    void shake##bits##_inc_squeeze(uint8_t *out, size_t length, kemrig_keccak *ctx)        \
    {                                                                                      \
        kemrig_keccak_squeeze(ctx, rate, out, length);                                     \
    }                                                                                      \
                                                                                           \
    FIPS202_DEFINE_INCREMENTAL(shake##bits##_inc, rate)

#define FIPS202_DEFINE_CSHAKE(bits, rate)                                                     \
    void cshake##bits##_simple_absorb(kemrig_keccak *ctx, uint16_t custom, const uint8_t *in, \
                                      size_t length)                                          \
    {                                                                                         \
        SHARE_BEGIN();                                                                        \
        cshake_start(ctx, rate, custom);                                                      \
        kemrig_keccak_absorb(ctx, rate, in, length);                                          \
        kemrig_keccak_pad(ctx, rate, KECCAK_CSHAKE);                                          \
        CONTEXT_ACQUIRE(CONTEXT_SHA3);                                                        \
        SHARE_END(SHARE_SHA3);                                                                \
    }                                                                                         \
                                                                                              \
    void cshake##bits##_simple_squeezeblocks(uint8_t *out, size_t blocks, kemrig_keccak *ctx) \
    {                                                                                         \
        kemrig_keccak_squeeze(ctx, rate, out, rate *blocks);                                  \
    }                                                                                         \
                                                                                              \
    void cshake##bits##_simple(uint8_t *out, size_t out_length, uint16_t custom,              \
                               const uint8_t *in, size_t in_length)                           \
    {                                                                                         \
        kemrig_keccak ctx;                                                                    \
        cshake##bits##_simple_absorb(&ctx, custom, in, in_length);                            \
        CONTEXT_RELEASE(CONTEXT_SHA3);                                                        \
        kemrig_keccak_squeeze(&ctx, rate, out, out_length);                                   \
    }

FIPS202_DEFINE_SHA3(256, SHA3_256_RATE)
FIPS202_DEFINE_SHA3(384, SHA3_384_RATE)
FIPS202_DEFINE_SHA3(512, SHA3_512_RATE)
FIPS202_DEFINE_SHAKE(128, SHAKE128_RATE)
FIPS202_DEFINE_SHAKE(256, SHAKE256_RATE)
FIPS202_DEFINE_CONTEXT(shake128)
FIPS202_DEFINE_CONTEXT(shake256)
FIPS202_DEFINE_CSHAKE(128, SHAKE128_RATE)
FIPS202_DEFINE_CSHAKE(256, SHAKE256_RATE)
