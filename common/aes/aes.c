/* AES-128, AES-192 and AES-256 in ECB and counter modes. */
#include "aes.h"

#include "aes_bitsliced.h"
#include "contexts.h"
#include "ct.h"
#include "share.h"

static void aes_encrypt_blocks(uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint64_t round_keys[][8], unsigned rounds)
{
    uint8_t batch[AES_BATCH_BYTES] = {0};
    size_t length = blocks * AES_BLOCKBYTES;
    for (size_t done = 0; done < length; done += sizeof batch) {
        size_t step = length - done < sizeof batch ? length - done : sizeof batch;
        memcpy(batch, in + done, step);
        aes_encrypt_batch(batch, round_keys, rounds);
        memcpy(out + done, batch, step);
    }
}

/* The API of one key size. */
#define AES_DEFINE_API(bits, rounds)                                        \
    void aes##bits##_ecb_keyexp(aes##bits##ctx *ctx, const uint8_t *key)    \
    {                                                                       \
        SHARE_BEGIN();                                                      \
        aes_slice_key(ctx->round_keys, key, rounds);                        \
        CONTEXT_ACQUIRE(CONTEXT_AES);                                       \
        SHARE_END(SHARE_AES);                                               \
    }                                                                       \
                                                                            \
    void aes##bits##_ctr_keyexp(aes##bits##ctx *ctx, const uint8_t *key)    \
    {                                                                       \
        aes##bits##_ecb_keyexp(ctx, key);                                   \
    }                                                                       \
                                                                            \
    void aes##bits##_ecb(uint8_t *out, const uint8_t *in, size_t blocks,    \
                         const aes##bits##ctx *ctx)                         \
    {                                                                       \
        SHARE_BEGIN();                                                      \
        aes_encrypt_blocks(out, in, blocks, ctx->round_keys, rounds);       \
        SHARE_END(SHARE_AES);                                               \
    }                                                                       \
                                                                            \
    void aes##bits##_ctr(uint8_t *out, size_t length, const uint8_t *nonce, \
                         const aes##bits##ctx *ctx)                         \
    {                                                                       \
        SHARE_BEGIN();                                                      \
        aes_keystream(out, length, nonce, ctx->round_keys, rounds);         \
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
