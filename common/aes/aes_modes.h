/* The API of aes.h, around three functions that each aes.c defines before it includes this:
 *
 *   aes_set_key(keys, key, rounds, for_counter)      fills the `keys` of a context
 *   aes_ecb(out, in, blocks, keys, rounds)
 *   aes_ctr(out, length, nonce, keys, rounds)
 */
#ifndef KEMRIG_AES_MODES_H
#define KEMRIG_AES_MODES_H

#include "aes.h"
#include "contexts.h"
#include "ct.h"
#include "share.h"

#define AES_DEFINE_KEYEXP(name, bits, rounds, for_counter) \
    void name(aes##bits##ctx *ctx, const uint8_t *key)     \
    {                                                      \
        SHARE_BEGIN();                                     \
        aes_set_key(&ctx->keys, key, rounds, for_counter); \
        CONTEXT_ACQUIRE(CONTEXT_AES);                      \
        SHARE_END(SHARE_AES);                              \
    }

/* The API of one key size. */
#define AES_DEFINE_API(bits, rounds)                                        \
    AES_DEFINE_KEYEXP(aes##bits##_ecb_keyexp, bits, rounds, 0)              \
    AES_DEFINE_KEYEXP(aes##bits##_ctr_keyexp, bits, rounds, 1)              \
                                                                            \
    void aes##bits##_ecb(uint8_t *out, const uint8_t *in, size_t blocks,    \
                         const aes##bits##ctx *ctx)                         \
    {                                                                       \
        SHARE_BEGIN();                                                      \
        aes_ecb(out, in, blocks, &ctx->keys, rounds);                       \
        SHARE_END(SHARE_AES);                                               \
    }                                                                       \
                                                                            \
    void aes##bits##_ctr(uint8_t *out, size_t length, const uint8_t *nonce, \
                         const aes##bits##ctx *ctx)                         \
    {                                                                       \
        SHARE_BEGIN();                                                      \
        aes_ctr(out, length, nonce, &ctx->keys, rounds);                    \
        SHARE_END(SHARE_AES);                                               \
    }                                                                       \
                                                                            \
    void aes##bits##_ctx_release(aes##bits##ctx *ctx)                       \
    {                                                                       \
        CONTEXT_RELEASE(CONTEXT_AES);                                       \
        ct_wipe(ctx, sizeof *ctx);                                          \
    }

AES_DEFINE_API(128, 10)
AES_DEFINE_API(192, 12)
AES_DEFINE_API(256, 14)

#endif
