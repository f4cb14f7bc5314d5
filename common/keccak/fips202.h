/* SHA-3 and SHAKE (FIPS 202) behind the API of PQClean and mupq. Contexts hold their state inline.
 */
#ifndef KEMRIG_FIPS202_H
#define KEMRIG_FIPS202_H

#include <stddef.h>
#include <stdint.h>

#include "keccak.h"

/* Private names, so that code with its own SHA-3 links beside this one. */
#define shake128 kemrig_shake128
#define shake128_absorb kemrig_shake128_absorb
#define shake128_squeezeblocks kemrig_shake128_squeezeblocks
#define shake128_ctx_clone kemrig_shake128_ctx_clone
#define shake128_ctx_release kemrig_shake128_ctx_release
#define shake128_inc_init kemrig_shake128_inc_init
#define shake128_inc_absorb kemrig_shake128_inc_absorb
#define shake128_inc_finalize kemrig_shake128_inc_finalize
#define shake128_inc_squeeze kemrig_shake128_inc_squeeze
#define shake128_inc_ctx_clone kemrig_shake128_inc_ctx_clone
#define shake128_inc_ctx_release kemrig_shake128_inc_ctx_release
#define cshake128_simple kemrig_cshake128_simple
#define cshake128_simple_absorb kemrig_cshake128_simple_absorb
#define cshake128_simple_squeezeblocks kemrig_cshake128_simple_squeezeblocks
#define shake256 kemrig_shake256
#define shake256_absorb kemrig_shake256_absorb
#define shake256_squeezeblocks kemrig_shake256_squeezeblocks
#define shake256_ctx_clone kemrig_shake256_ctx_clone
#define shake256_ctx_release kemrig_shake256_ctx_release
#define shake256_inc_init kemrig_shake256_inc_init
#define shake256_inc_absorb kemrig_shake256_inc_absorb
#define shake256_inc_finalize kemrig_shake256_inc_finalize
#define shake256_inc_squeeze kemrig_shake256_inc_squeeze
#define shake256_inc_ctx_clone kemrig_shake256_inc_ctx_clone
#define shake256_inc_ctx_release kemrig_shake256_inc_ctx_release
#define cshake256_simple kemrig_cshake256_simple
#define cshake256_simple_absorb kemrig_cshake256_simple_absorb
#define cshake256_simple_squeezeblocks kemrig_cshake256_simple_squeezeblocks
#define sha3_256 kemrig_sha3_256
#define sha3_256_inc_init kemrig_sha3_256_inc_init
#define sha3_256_inc_absorb kemrig_sha3_256_inc_absorb
#define sha3_256_inc_finalize kemrig_sha3_256_inc_finalize
#define sha3_256_inc_ctx_clone kemrig_sha3_256_inc_ctx_clone
#define sha3_256_inc_ctx_release kemrig_sha3_256_inc_ctx_release
#define sha3_384 kemrig_sha3_384
#define sha3_384_inc_init kemrig_sha3_384_inc_init
#define sha3_384_inc_absorb kemrig_sha3_384_inc_absorb
#define sha3_384_inc_finalize kemrig_sha3_384_inc_finalize
#define sha3_384_inc_ctx_clone kemrig_sha3_384_inc_ctx_clone
#define sha3_384_inc_ctx_release kemrig_sha3_384_inc_ctx_release
#define sha3_512 kemrig_sha3_512
#define sha3_512_inc_init kemrig_sha3_512_inc_init
#define sha3_512_inc_absorb kemrig_sha3_512_inc_absorb
#define sha3_512_inc_finalize kemrig_sha3_512_inc_finalize
#define sha3_512_inc_ctx_clone kemrig_sha3_512_inc_ctx_clone
#define sha3_512_inc_ctx_release kemrig_sha3_512_inc_ctx_release

typedef kemrig_keccak shake128ctx, shake128incctx, shake256ctx, shake256incctx;
typedef kemrig_keccak sha3_256incctx, sha3_384incctx, sha3_512incctx;

/* absorb takes the whole input: it initialises, absorbs and pads. ctx_release wipes.
 * cshake_simple is cSHAKE (SP 800-185) with no function name, customised by two little-endian
 * bytes. */

void shake128(uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length);
void shake128_absorb(shake128ctx *ctx, const uint8_t *in, size_t length);
void shake128_squeezeblocks(uint8_t *out, size_t blocks, shake128ctx *ctx);
void shake128_ctx_clone(shake128ctx *to, const shake128ctx *from);
void shake128_ctx_release(shake128ctx *ctx);
void shake128_inc_init(shake128incctx *ctx);
void shake128_inc_absorb(shake128incctx *ctx, const uint8_t *in, size_t length);
void shake128_inc_finalize(shake128incctx *ctx);
void shake128_inc_squeeze(uint8_t *out, size_t length, shake128incctx *ctx);
void shake128_inc_ctx_clone(shake128incctx *to, const shake128incctx *from);
void shake128_inc_ctx_release(shake128incctx *ctx);
void cshake128_simple(uint8_t *out, size_t out_length, uint16_t custom, const uint8_t *in,
                      size_t in_length);
void cshake128_simple_absorb(shake128ctx *ctx, uint16_t custom, const uint8_t *in, size_t length);
void cshake128_simple_squeezeblocks(uint8_t *out, size_t blocks, shake128ctx *ctx);

void shake256(uint8_t *out, size_t out_length, const uint8_t *in, size_t in_length);
void shake256_absorb(shake256ctx *ctx, const uint8_t *in, size_t length);
void shake256_squeezeblocks(uint8_t *out, size_t blocks, shake256ctx *ctx);
void shake256_ctx_clone(shake256ctx *to, const shake256ctx *from);
void shake256_ctx_release(shake256ctx *ctx);
void shake256_inc_init(shake256incctx *ctx);
void shake256_inc_absorb(shake256incctx *ctx, const uint8_t *in, size_t length);
void shake256_inc_finalize(shake256incctx *ctx);
void shake256_inc_squeeze(uint8_t *out, size_t length, shake256incctx *ctx);
void shake256_inc_ctx_clone(shake256incctx *to, const shake256incctx *from);
void shake256_inc_ctx_release(shake256incctx *ctx);
void cshake256_simple(uint8_t *out, size_t out_length, uint16_t custom, const uint8_t *in,
                      size_t in_length);
void cshake256_simple_absorb(shake256ctx *ctx, uint16_t custom, const uint8_t *in, size_t length);
void cshake256_simple_squeezeblocks(uint8_t *out, size_t blocks, shake256ctx *ctx);

void sha3_256(uint8_t *out, const uint8_t *in, size_t length);
void sha3_256_inc_init(sha3_256incctx *ctx);
void sha3_256_inc_absorb(sha3_256incctx *ctx, const uint8_t *in, size_t length);
void sha3_256_inc_finalize(uint8_t *out, sha3_256incctx *ctx);
void sha3_256_inc_ctx_clone(sha3_256incctx *to, const sha3_256incctx *from);
void sha3_256_inc_ctx_release(sha3_256incctx *ctx);

void sha3_384(uint8_t *out, const uint8_t *in, size_t length);
void sha3_384_inc_init(sha3_384incctx *ctx);
void sha3_384_inc_absorb(sha3_384incctx *ctx, const uint8_t *in, size_t length);
void sha3_384_inc_finalize(uint8_t *out, sha3_384incctx *ctx);
void sha3_384_inc_ctx_clone(sha3_384incctx *to, const sha3_384incctx *from);
void sha3_384_inc_ctx_release(sha3_384incctx *ctx);

void sha3_512(uint8_t *out, const uint8_t *in, size_t length);
void sha3_512_inc_init(sha3_512incctx *ctx);
void sha3_512_inc_absorb(sha3_512incctx *ctx, const uint8_t *in, size_t length);
void sha3_512_inc_finalize(uint8_t *out, sha3_512incctx *ctx);
void sha3_512_inc_ctx_clone(sha3_512incctx *to, const sha3_512incctx *from);
void sha3_512_inc_ctx_release(sha3_512incctx *ctx);

#endif
