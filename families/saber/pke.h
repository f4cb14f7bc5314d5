/* Saber's encryption scheme. fo_transform.h declares encryption and decryption. */
#ifndef SABER_PKE_H
#define SABER_PKE_H

#include "api.h"
#include "fo_transform.h"
#include "poly.h"

/* Writes L * Q_BYTES of sk. Each input has SEED_BYTES. */
NOINLINE void pke_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *matrix_coins,
                          const uint8_t *secret_seed);

#endif
