/* Constant-time AES encryption (FIPS 197) behind PQClean's API. Contexts hold their keys inline. */
#ifndef KEMRIG_AES_H
#define KEMRIG_AES_H

#include <stddef.h>
#include <stdint.h>

/* Private names, so that code with its own AES links beside this one. */
#define aes128_ecb_keyexp kemrig_aes128_ecb_keyexp
#define aes128_ctr_keyexp kemrig_aes128_ctr_keyexp
#define aes128_ecb kemrig_aes128_ecb
#define aes128_ctr kemrig_aes128_ctr
#define aes128_ctx_release kemrig_aes128_ctx_release
#define aes192_ecb_keyexp kemrig_aes192_ecb_keyexp
#define aes192_ctr_keyexp kemrig_aes192_ctr_keyexp
#define aes192_ecb kemrig_aes192_ecb
#define aes192_ctr kemrig_aes192_ctr
#define aes192_ctx_release kemrig_aes192_ctx_release
#define aes256_ecb_keyexp kemrig_aes256_ecb_keyexp
#define aes256_ctr_keyexp kemrig_aes256_ctr_keyexp
#define aes256_ecb kemrig_aes256_ecb
#define aes256_ctr kemrig_aes256_ctr
#define aes256_ctx_release kemrig_aes256_ctx_release
#define aes256_nonce_stream kemrig_aes256_nonce_stream
#define aes256_stream kemrig_aes256_stream

#define AES128_KEYBYTES 16
#define AES192_KEYBYTES 24
#define AES256_KEYBYTES 32
#define AESCTR_NONCEBYTES 12
#define AES_BLOCKBYTES 16

/* Each aes.c uses the members that suit it. */
typedef struct {
    union {
        uint64_t planes[15][8];   /* the round keys, bitsliced */
        uint32_t columns[4 * 15]; /* the round keys, for AES instructions */
    };
    uint8_t key[AES256_KEYBYTES];
    int sliced; /* whether planes is filled */
} kemrig_aes_keys;

typedef struct {
    kemrig_aes_keys keys;
} aes128ctx, aes192ctx, aes256ctx;

/* ecb may work in place. ctr writes a keystream, whose block j encrypts the nonce followed by j as
 * a 4-byte big-endian integer. Either keyexp serves both modes. ctx_release wipes. */

void aes128_ecb_keyexp(aes128ctx *ctx, const uint8_t *key);
void aes128_ctr_keyexp(aes128ctx *ctx, const uint8_t *key);
void aes128_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const aes128ctx *ctx);
void aes128_ctr(uint8_t *out, size_t length, const uint8_t *nonce, const aes128ctx *ctx);
void aes128_ctx_release(aes128ctx *ctx);

void aes192_ecb_keyexp(aes192ctx *ctx, const uint8_t *key);
void aes192_ctr_keyexp(aes192ctx *ctx, const uint8_t *key);
void aes192_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const aes192ctx *ctx);
void aes192_ctr(uint8_t *out, size_t length, const uint8_t *nonce, const aes192ctx *ctx);
void aes192_ctx_release(aes192ctx *ctx);

void aes256_ecb_keyexp(aes256ctx *ctx, const uint8_t *key);
void aes256_ctr_keyexp(aes256ctx *ctx, const uint8_t *key);
void aes256_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const aes256ctx *ctx);
void aes256_ctr(uint8_t *out, size_t length, const uint8_t *nonce, const aes256ctx *ctx);
void aes256_ctx_release(aes256ctx *ctx);

/* The keystream of aes256_ctr, for length <= 2^36. A build links exactly one aes_stream.c, which
 * needs no aes.c. */
void aes256_nonce_stream(uint8_t *out, size_t length, const uint8_t key[32],
                         const uint8_t nonce[12]);

static inline void aes256_stream(uint8_t *out, size_t length, const uint8_t key[32])
{
    const uint8_t zero_nonce[AESCTR_NONCEBYTES] = {0};
    aes256_nonce_stream(out, length, key, zero_nonce);
}

#endif
