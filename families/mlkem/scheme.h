/* What ml_kem.c and kyber.c provide, and the encryption scheme under both. */
#ifndef MLKEM_SCHEME_H
#define MLKEM_SCHEME_H

#include "api.h"
#include "poly.h"

/* The operations, less the clean-up in kem.c. Never inlined, so that it can wipe their frames. */
NOINLINE int scheme_keypair(uint8_t *pk, uint8_t *sk);
NOINLINE int scheme_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
NOINLINE int scheme_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* A secret key is that of K-PKE, the public key, its hash, and the rejection seed z. */
enum {
    SK_PUBLIC_KEY = VECTOR_BYTES,
    SK_KEY_HASH = SK_PUBLIC_KEY + CRYPTO_PUBLICKEYBYTES,
    SK_Z = SK_KEY_HASH + SEED_BYTES,
};

/* K-PKE: Algorithms 13 to 15. pke_keypair takes the input of G, and writes VECTOR_BYTES of sk. */
NOINLINE void pke_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *seed, size_t seed_length);
NOINLINE void pke_encrypt(uint8_t *ct, const uint8_t *pk, const uint8_t *message,
                          const uint8_t *coins);
NOINLINE void pke_decrypt(uint8_t *message, const uint8_t *sk, const uint8_t *ct);

/* The steps of the Fujisaki-Okamoto transform that both schemes share. */

/* Fills in the rest of a secret key. */
void fo_complete_key(uint8_t *sk, const uint8_t *pk, const uint8_t *z);
/* (key, coins) = G(message || key_hash), and ct encrypts the message with those coins. */
void fo_encrypt(uint8_t *ct, uint8_t *key, const uint8_t *pk, const uint8_t *key_hash,
                const uint8_t *message);
/* The key that fo_encrypt gave with ct; or, if it cannot have made ct, a copy of fallback. */
void fo_decrypt(uint8_t *key, const uint8_t *ct, const uint8_t *sk, const uint8_t *fallback);

#endif
