#ifndef SABER_API_H
#define SABER_API_H

#include <stdint.h>

#define CRYPTO_PUBLICKEYBYTES (320 * SABER_L + 32)
#define CRYPTO_SECRETKEYBYTES (736 * SABER_L + 96)
#define CRYPTO_CIPHERTEXTBYTES (320 * SABER_L + 32 * SABER_ET)
#define CRYPTO_BYTES 32

/* Each returns 0 on success. If randombytes fails, they return -1 and zero their outputs. */
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
/* Always returns 0: an invalid ciphertext gives a pseudorandom secret. */
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#endif
