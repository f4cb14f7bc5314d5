/* What the SHA-2 functions have in common: buffering, padding (FIPS 180-4, section 5.1) and the
 * API. A core, sha256 or sha512, brings its context type and its function of whole blocks. */
#ifndef KEMRIG_SHA2_PADDING_H
#define KEMRIG_SHA2_PADDING_H

#include <string.h>

#include "byte_order.h"
#include "contexts.h"
#include "ct.h"
#include "sha2.h"
#include "share.h"

/* Defines core_absorb, which takes any number of bytes and leaves those beyond the last whole block
 * in pending, and core_finish, which absorbs, pads and writes a digest of so many bytes. */
#define SHA2_DEFINE_PADDING(core, word, big_endian)                                               \
    static void core##_absorb(core##ctx *ctx, uint8_t *pending, const uint8_t *in, size_t length) \
    {                                                                                             \
        enum { BLOCK = 16 * sizeof(word) };                                                       \
        if (length == 0)                                                                          \
            return;                                                                               \
        size_t used = (size_t)ctx->length & (BLOCK - 1), room = BLOCK - used;                     \
        ctx->length += length;                                                                    \
        if (used > 0 && length >= room) {                                                         \
            memcpy(pending + used, in, room);                                                     \
            core##_blocks(ctx->state, pending, 1);                                                \
            in += room;                                                                           \
            length -= room;                                                                       \
            used = 0;                                                                             \
        }                                                                                         \
        size_t blocks = length / BLOCK;                                                           \
        if (blocks > 0)                                                                           \
            core##_blocks(ctx->state, in, blocks);                                                \
        memcpy(pending + used, in + blocks * BLOCK, length & (BLOCK - 1));                        \
    }                                                                                             \
                                                                                                  \
    static void core##_finish(uint8_t *out, size_t out_length, core##ctx *ctx, uint8_t *pending,  \
                              const uint8_t *in, size_t length)                                   \
    {                                                                                             \
        enum { BLOCK = 16 * sizeof(word) };                                                       \
        core##_absorb(ctx, pending, in, length);                                                  \
        size_t used = (size_t)ctx->length & (BLOCK - 1);                                          \
        pending[used++] = 0x80;                                                                   \
        memset(pending + used, 0, BLOCK - used);                                                  \
        if (used > BLOCK - 2 * sizeof(word)) {                                                    \
            core##_blocks(ctx->state, pending, 1);                                                \
            memset(pending, 0, BLOCK);                                                            \
        }                                                                                         \
        uint64_t bits = big_endian64(ctx->length << 3);                                           \
        memcpy(pending + BLOCK - sizeof bits, &bits, sizeof bits);                                \
        core##_blocks(ctx->state, pending, 1);                                                    \
        for (size_t i = 0; i < out_length / sizeof(word); i++) {                                  \
            word digest = big_endian(ctx->state[i]);                                              \
            memcpy(out + i * sizeof digest, &digest, sizeof digest);                              \
        }                                                                                         \
    }

/* Defines the API of one digest size. */
#define SHA2_DEFINE_API(bits, core)                                                     \
    void sha##bits##_inc_init(sha##bits##ctx *ctx)                                      \
    {                                                                                   \
        memcpy(ctx->state, sha##bits##_initial, sizeof ctx->state);                     \
        ctx->length = 0;                                                                \
        CONTEXT_ACQUIRE(CONTEXT_SHA2);                                                  \
    }                                                                                   \
                                                                                        \
    void sha##bits##_inc_blocks(sha##bits##ctx *ctx, const uint8_t *in, size_t blocks)  \
    {                                                                                   \
        SHARE_BEGIN();                                                                  \
        core##_blocks(ctx->state, in, blocks);                                          \
        ctx->length += (uint64_t)blocks * 16 * sizeof ctx->state[0];                    \
        SHARE_END(SHARE_SHA2);                                                          \
    }                                                                                   \
                                                                                        \
    void sha##bits##_inc_finalize(uint8_t *out, sha##bits##ctx *ctx, const uint8_t *in, \
                                  size_t length)                                        \
    {                                                                                   \
        SHARE_BEGIN();                                                                  \
        uint8_t pending[16 * sizeof ctx->state[0]] ALIGNED;                             \
        core##_finish(out, bits / 8, ctx, pending, in, length);                         \
        CONTEXT_RELEASE(CONTEXT_SHA2);                                                  \
        SHARE_END(SHARE_SHA2);                                                          \
    }                                                                                   \
                                                                                        \
    void sha##bits##_inc_ctx_clone(sha##bits##ctx *to, const sha##bits##ctx *from)      \
    {                                                                                   \
        *to = *from;                                                                    \
        CONTEXT_ACQUIRE(CONTEXT_SHA2);                                                  \
    }                                                                                   \
                                                                                        \
    void sha##bits##_inc_ctx_release(sha##bits##ctx *ctx)                               \
    {                                                                                   \
        CONTEXT_RELEASE(CONTEXT_SHA2);                                                  \
        ct_wipe(ctx, sizeof *ctx);                                                      \
    }                                                                                   \
                                                                                        \
    void sha##bits(uint8_t *out, const uint8_t *in, size_t length)                      \
    {                                                                                   \
        sha##bits##ctx ctx;                                                             \
        sha##bits##_inc_init(&ctx);                                                     \
        sha##bits##_inc_finalize(out, &ctx, in, length);                                \
    }

#endif
