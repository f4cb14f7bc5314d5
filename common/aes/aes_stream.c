/* The AES-256 keystream in portable C. */
#include "aes.h"
#include "aes_bitsliced.h"
#include "share.h"

void aes256_stream(uint8_t *out, size_t length, const uint8_t key[32])
{
    SHARE_BEGIN();
    static const uint8_t zero_nonce[AESCTR_NONCEBYTES];
    aes256ctx ctx;
    const aes256ctx *expanded = &ctx;
    aes_slice_key(ctx.round_keys, key, AES256_ROUNDS);
    aes_keystream(out, length, zero_nonce, expanded->round_keys, AES256_ROUNDS);
    SHARE_END(SHARE_AES);
}
