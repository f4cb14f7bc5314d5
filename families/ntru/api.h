#ifndef NTRU_API_H
#define NTRU_API_H

#include <stdint.h>

#define CRYPTO_PUBLICKEYBYTES NTRU_PK_BYTES
#define CRYPTO_SECRETKEYBYTES NTRU_SK_BYTES
#define CRYPTO_CIPHERTEXTBYTES NTRU_PK_BYTES
#define CRYPTO_BYTES 32

/* Each returns 0 on success. If randombytes fails, they return -1 and zero their outputs. */
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
/* Always returns 0: an invalid ciphertext gives a pseudorandom secret. */
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#endif
