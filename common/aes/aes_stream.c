/* The AES-256 keystream in portable C. */
#include "aes.h"
#include "aes_bitsliced.h"
#include "share.h"

void aes256_nonce_stream(uint8_t *out, size_t length, const uint8_t key[32],
                         const uint8_t nonce[12])
{
    SHARE_BEGIN();
    kemrig_aes_keys keys;
    const kemrig_aes_keys *expanded = &keys;
    aes_slice_key(keys.planes, key, AES256_ROUNDS);
    aes_keystream(out, length, nonce, expanded->planes, AES256_ROUNDS);
    SHARE_END(SHARE_AES);
}
