/* SHA-384 and SHA-512: buffering and padding around sha512_blocks. */
#include <string.h>

#include "ct.h"
#include "sha2.h"
#include "sha512_blocks.h"
#include "sha512_tables.h"
#include "share.h"

/* The padding ends with the message's length in bits, in a field of this size. */
enum { SHA512_LENGTH_BYTES = 16 };

/* Absorbs any number of bytes. The last ctx->length mod 128 of them wait in pending. */
static void sha512_absorb(sha512ctx *ctx, uint8_t *pending, const uint8_t *in, size_t length)
{
    if (length == 0)
        return;
    size_t used = ctx->length % SHA512_BLOCK_BYTES, room = SHA512_BLOCK_BYTES - used;
    ctx->length += length;
    if (used > 0 && length >= room) {
        memcpy(pending + used, in, room);
        sha512_blocks(ctx->state, pending, 1);
        in += room;
        length -= room;
        used = 0;
    }
    size_t blocks = length / SHA512_BLOCK_BYTES;
    if (blocks > 0)
        sha512_blocks(ctx->state, in, blocks);
    memcpy(pending + used, in + blocks * SHA512_BLOCK_BYTES, length % SHA512_BLOCK_BYTES);
}

static void sha512_store(uint8_t *out, uint64_t word)
{
    word = __builtin_bswap64(word);
    memcpy(out, &word, sizeof word);
}

/* Absorbs the last bytes, pads, and writes a digest of so many words. */
static void sha512_finish(uint8_t *out, size_t words, sha512ctx *ctx, uint8_t *pending,
                          const uint8_t *in, size_t length)
{
    sha512_absorb(ctx, pending, in, length);
    size_t used = ctx->length % SHA512_BLOCK_BYTES;
    pending[used++] = 0x80;
    memset(pending + used, 0, SHA512_BLOCK_BYTES - used);
    if (used > SHA512_BLOCK_BYTES - SHA512_LENGTH_BYTES) {
        sha512_blocks(ctx->state, pending, 1);
        memset(pending, 0, SHA512_BLOCK_BYTES);
    }
    sha512_store(pending + SHA512_BLOCK_BYTES - 16, ctx->length >> 61);
    sha512_store(pending + SHA512_BLOCK_BYTES - 8, ctx->length << 3);
    sha512_blocks(ctx->state, pending, 1);
    for (size_t i = 0; i < words; i++)
        sha512_store(out + 8 * i, ctx->state[i]);
}

void sha512_prefixed(uint8_t out[64], uint8_t prefix, const uint8_t *a, size_t a_length,
                     const uint8_t *b, size_t b_length)
{
    SHARE_BEGIN();
    uint8_t pending[SHA512_BLOCK_BYTES] ALIGNED;
    sha512ctx ctx;
    sha512_inc_init(&ctx);
    pending[ctx.length++] = prefix;
    sha512_absorb(&ctx, pending, a, a_length);
    sha512_finish(out, 8, &ctx, pending, b, b_length);
    SHARE_END(SHARE_SHA2);
}

/* The API of one digest size. */
#define SHA512_DEFINE_API(bits)                                                                   \
    void sha##bits##_inc_init(sha512ctx *ctx)                                                     \
    {                                                                                             \
        memcpy(ctx->state, sha##bits##_initial, sizeof ctx->state);                               \
        ctx->length = 0;                                                                          \
    }                                                                                             \
                                                                                                  \
    void sha##bits##_inc_blocks(sha512ctx *ctx, const uint8_t *in, size_t blocks)                 \
    {                                                                                             \
        SHARE_BEGIN();                                                                            \
        sha512_blocks(ctx->state, in, blocks);                                                    \
        ctx->length += (uint64_t)blocks * SHA512_BLOCK_BYTES;                                     \
        SHARE_END(SHARE_SHA2);                                                                    \
    }                                                                                             \
                                                                                                  \
    void sha##bits##_inc_finalize(uint8_t *out, sha512ctx *ctx, const uint8_t *in, size_t length) \
    {                                                                                             \
        SHARE_BEGIN();                                                                            \
        uint8_t pending[SHA512_BLOCK_BYTES] ALIGNED;                                              \
        sha512_finish(out, bits / 64, ctx, pending, in, length);                                  \
        SHARE_END(SHARE_SHA2);                                                                    \
    }                                                                                             \
                                                                                                  \
    void sha##bits##_inc_ctx_clone(sha512ctx *to, const sha512ctx *from)                          \
    {                                                                                             \
        *to = *from;                                                                              \
    }                                                                                             \
                                                                                                  \
    void sha##bits##_inc_ctx_release(sha512ctx *ctx)                                              \
    {                                                                                             \
        ct_wipe(ctx, sizeof *ctx);                                                                \
    }                                                                                             \
                                                                                                  \
    void sha##bits(uint8_t *out, const uint8_t *in, size_t length)                                \
    {                                                                                             \
        sha512ctx ctx;                                                                            \
        sha##bits##_inc_init(&ctx);                                                               \
        sha##bits##_inc_finalize(out, &ctx, in, length);                                          \
    }

SHA512_DEFINE_API(384)
SHA512_DEFINE_API(512)
