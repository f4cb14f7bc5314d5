#ifndef MLKEM_API_H
#define MLKEM_API_H

#include <stdint.h>

#define CRYPTO_PUBLICKEYBYTES (384 * MLKEM_K + 32)
#define CRYPTO_SECRETKEYBYTES (768 * MLKEM_K + 96)
#define CRYPTO_CIPHERTEXTBYTES (32 * (MLKEM_DU * MLKEM_K + MLKEM_DV))
#define CRYPTO_BYTES 32

/* Each returns 0 on success. If randombytes fails, or ML-KEM refuses a key, they return -1 and zero
 * their outputs. An invalid ciphertext is no failure: it gives a pseudorandom secret. */
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#endif
