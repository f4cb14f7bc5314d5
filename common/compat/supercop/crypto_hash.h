/* crypto_hash_sha256.h and crypto_hash_sha512.h. The names of sha2.h stay free for the includer. */
#ifndef KEMRIG_SUPERCOP_HASH_H
#define KEMRIG_SUPERCOP_HASH_H

#include <stddef.h>
#include <stdint.h>

#define crypto_hash_sha256_BYTES 32
#define crypto_hash_sha512_BYTES 64

void kemrig_sha256(uint8_t *, const uint8_t *, size_t);
void kemrig_sha512(uint8_t *, const uint8_t *, size_t);

static inline int crypto_hash_sha256(uint8_t *out, const uint8_t *in, unsigned long long length)
{
    kemrig_sha256(out, in, length);
    return 0;
}

static inline int crypto_hash_sha512(uint8_t *out, const uint8_t *in, unsigned long long length)
{
    kemrig_sha512(out, in, length);
    return 0;
}

#endif
