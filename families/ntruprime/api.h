#ifndef NTRUPRIME_API_H
#define NTRUPRIME_API_H

#include <stddef.h>
#include <stdint.h>

#define CRYPTO_PUBLICKEYBYTES NTRUP_PK_BYTES
#define CRYPTO_SECRETKEYBYTES NTRUP_SK_BYTES
#define CRYPTO_CIPHERTEXTBYTES NTRUP_CT_BYTES
#define CRYPTO_BYTES 32

/* Each returns 0 on success. If randombytes fails, they return -1 and zero their outputs. */
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
/* Always returns 0: an invalid ciphertext gives a pseudorandom secret. */
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#ifdef NTRUP_BATCH
/* Writes count key pairs, back to back, for the price of one pair of inversions. */
int crypto_kem_keypair_batch(uint8_t *pks, uint8_t *sks, size_t count);
#endif

#endif
