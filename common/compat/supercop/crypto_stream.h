/* crypto_stream_aes256ctr.h. The nonce is the first block of a 128-bit big-endian counter. */
#ifndef KEMRIG_SUPERCOP_STREAM_H
#define KEMRIG_SUPERCOP_STREAM_H

#include <string.h>

#include "../../aes/aes.h"

#define crypto_stream_aes256ctr_KEYBYTES 32
#define crypto_stream_aes256ctr_NONCEBYTES 16

/* With no input, writes the keystream itself. */
static inline int crypto_stream_aes256ctr_xor(uint8_t *out, const uint8_t *in,
                                              unsigned long long length, const uint8_t *nonce,
                                              const uint8_t *key)
{
    /* The fast keystream counts from zero in the last four bytes, and cannot work in place. */
    int from_zero = (nonce[12] | nonce[13] | nonce[14] | nonce[15]) == 0;
    if (from_zero && in != out && length <= 1ULL << 36) {
        aes256_nonce_stream(out, length, key, nonce);
        for (size_t i = 0; in && i < length; i++)
            out[i] ^= in[i];
        return 0;
    }

    aes256ctx cipher;
    uint8_t counter[AES_BLOCKBYTES], stream[8 * AES_BLOCKBYTES];
    aes256_ecb_keyexp(&cipher, key);
    memcpy(counter, nonce, sizeof counter);
    for (size_t done = 0; done < length; done += sizeof stream) {
        for (size_t block = 0; block < sizeof stream; block += sizeof counter) {
            memcpy(stream + block, counter, sizeof counter);
            for (unsigned i = sizeof counter, carry = 1; i-- > 0; carry >>= 8)
                counter[i] = (uint8_t)(carry += counter[i]);
        }
        aes256_ecb(stream, stream, sizeof stream / AES_BLOCKBYTES, &cipher);
        for (size_t i = 0; i < sizeof stream && done + i < length; i++)
            out[done + i] = stream[i] ^ (in ? in[done + i] : 0);
    }
    aes256_ctx_release(&cipher);
    return 0;
}

static inline int crypto_stream_aes256ctr(uint8_t *out, unsigned long long length,
                                          const uint8_t *nonce, const uint8_t *key)
{
    return crypto_stream_aes256ctr_xor(out, NULL, length, nonce, key);
}

#endif
