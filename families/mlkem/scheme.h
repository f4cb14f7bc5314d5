/* What ml_kem.c and kyber.c provide, and the encryption scheme under both. */
#ifndef MLKEM_SCHEME_H
#define MLKEM_SCHEME_H

#include "api.h"
#include "fo_transform.h"
#include "kem_operations.h"
#include "poly.h"

/* Algorithm 13. It takes the input of G, and writes VECTOR_BYTES of sk. */
NOINLINE void pke_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *seed, size_t seed_length);

#endif
