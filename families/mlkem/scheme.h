/* What ml_kem.c and kyber.c provide, and the encryption scheme under both. */
#ifndef MLKEM_SCHEME_H
#define MLKEM_SCHEME_H

#include "api.h"
#include "fo_transform.h"
#include "poly.h"

/* The operations, less the clean-up in kem.c. Never inlined, so that it can wipe their frames. */
NOINLINE int scheme_keypair(uint8_t *pk, uint8_t *sk);
NOINLINE int scheme_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
NOINLINE int scheme_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

/* Algorithm 13. It takes the input of G, and writes VECTOR_BYTES of sk. */
NOINLINE void pke_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *seed, size_t seed_length);

#endif
