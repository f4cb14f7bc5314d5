/* SHA-2 (FIPS 180-4) behind PQClean's API, for messages under 2^61 bytes. Contexts hold their state
 * inline. */
#ifndef KEMRIG_SHA2_H
#define KEMRIG_SHA2_H

#include <stddef.h>
#include <stdint.h>

/* Private names, so that code with its own SHA-2 links beside this one. */
#define sha224 kemrig_sha224
#define sha224_inc_init kemrig_sha224_inc_init
#define sha224_inc_blocks kemrig_sha224_inc_blocks
#define sha224_inc_finalize kemrig_sha224_inc_finalize
#define sha224_inc_ctx_clone kemrig_sha224_inc_ctx_clone
#define sha224_inc_ctx_release kemrig_sha224_inc_ctx_release
#define sha256 kemrig_sha256
#define sha256_inc_init kemrig_sha256_inc_init
#define sha256_inc_blocks kemrig_sha256_inc_blocks
#define sha256_inc_finalize kemrig_sha256_inc_finalize
#define sha256_inc_ctx_clone kemrig_sha256_inc_ctx_clone
#define sha256_inc_ctx_release kemrig_sha256_inc_ctx_release
#define sha384 kemrig_sha384
#define sha384_inc_init kemrig_sha384_inc_init
#define sha384_inc_blocks kemrig_sha384_inc_blocks
#define sha384_inc_finalize kemrig_sha384_inc_finalize
#define sha384_inc_ctx_clone kemrig_sha384_inc_ctx_clone
#define sha384_inc_ctx_release kemrig_sha384_inc_ctx_release
#define sha512 kemrig_sha512
#define sha512_inc_init kemrig_sha512_inc_init
#define sha512_inc_blocks kemrig_sha512_inc_blocks
#define sha512_inc_finalize kemrig_sha512_inc_finalize
#define sha512_inc_ctx_clone kemrig_sha512_inc_ctx_clone
#define sha512_inc_ctx_release kemrig_sha512_inc_ctx_release
#define sha512_prefixed kemrig_sha512_prefixed

typedef struct {
    uint32_t state[8];
    uint64_t length; /* in bytes */
} sha224ctx, sha256ctx;

typedef struct {
    uint64_t state[8];
    uint64_t length; /* in bytes */
} sha384ctx, sha512ctx;

/* inc_blocks takes whole blocks: 64 bytes for SHA-224 and SHA-256, 128 for SHA-384 and SHA-512.
 * inc_finalize takes the rest of the message, of any length. inc_ctx_release wipes. */

void sha224(uint8_t *out, const uint8_t *in, size_t length);
void sha224_inc_init(sha224ctx *ctx);
void sha224_inc_blocks(sha224ctx *ctx, const uint8_t *in, size_t blocks);
void sha224_inc_finalize(uint8_t *out, sha224ctx *ctx, const uint8_t *in, size_t length);
void sha224_inc_ctx_clone(sha224ctx *to, const sha224ctx *from);
void sha224_inc_ctx_release(sha224ctx *ctx);

void sha256(uint8_t *out, const uint8_t *in, size_t length);
void sha256_inc_init(sha256ctx *ctx);
void sha256_inc_blocks(sha256ctx *ctx, const uint8_t *in, size_t blocks);
void sha256_inc_finalize(uint8_t *out, sha256ctx *ctx, const uint8_t *in, size_t length);
void sha256_inc_ctx_clone(sha256ctx *to, const sha256ctx *from);
void sha256_inc_ctx_release(sha256ctx *ctx);

void sha384(uint8_t *out, const uint8_t *in, size_t length);
void sha384_inc_init(sha384ctx *ctx);
void sha384_inc_blocks(sha384ctx *ctx, const uint8_t *in, size_t blocks);
void sha384_inc_finalize(uint8_t *out, sha384ctx *ctx, const uint8_t *in, size_t length);
void sha384_inc_ctx_clone(sha384ctx *to, const sha384ctx *from);
void sha384_inc_ctx_release(sha384ctx *ctx);

void sha512(uint8_t *out, const uint8_t *in, size_t length);
void sha512_inc_init(sha512ctx *ctx);
void sha512_inc_blocks(sha512ctx *ctx, const uint8_t *in, size_t blocks);
void sha512_inc_finalize(uint8_t *out, sha512ctx *ctx, const uint8_t *in, size_t length);
void sha512_inc_ctx_clone(sha512ctx *to, const sha512ctx *from);
void sha512_inc_ctx_release(sha512ctx *ctx);

/* SHA-512(prefix || a || b). An empty part may be NULL, and out may overlap either part. */
void sha512_prefixed(uint8_t out[64], uint8_t prefix, const uint8_t *a, size_t a_length,
                     const uint8_t *b, size_t b_length);

#endif
