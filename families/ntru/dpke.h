/* The deterministic public-key encryption of NTRU (round-3 specification, section 1.11). */
#ifndef NTRU_DPKE_H
#define NTRU_DPKE_H

#include "poly.h"

typedef struct {
    uint8_t f[S3_BYTES], f_inverse[S3_BYTES], h_inverse[SQ_BYTES];
} dpke_secret_key;

/* The plaintext stays unpacked: only its hash needs bytes. */
typedef struct {
    _Alignas(16) int8_t r[PADDED], m[PADDED];
} dpke_plaintext;

/* Public keys and ciphertexts have SQ_BYTES, and coins have COIN_BYTES. */
void dpke_keypair(uint8_t *pk, dpke_secret_key *sk, const uint8_t *coins);
void dpke_sample_plaintext(dpke_plaintext *plain, const uint8_t *coins);
void dpke_encrypt(uint8_t *ct, const dpke_plaintext *plain, const uint8_t *pk);
/* Returns 0 if ct is the encryption of a valid plaintext, and otherwise -1. */
int32_t dpke_decrypt(dpke_plaintext *plain, const uint8_t *ct, const dpke_secret_key *sk);

#endif
