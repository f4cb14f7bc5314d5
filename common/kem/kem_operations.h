/* What a scheme provides: the operations, less the clean-up of kem_guard.h. Each returns 0 on
 * success. They are never inlined, so that their frames can be wiped.
 *
 * ss may overlap any input, so an operation writes it only after its last read of them. No other
 * buffers may overlap. */
#ifndef KEMRIG_KEM_OPERATIONS_H
#define KEMRIG_KEM_OPERATIONS_H

#include <stdint.h>

#include "compiler.h"

NOINLINE int scheme_keypair(uint8_t *pk, uint8_t *sk);
NOINLINE int scheme_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
NOINLINE int scheme_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#endif
