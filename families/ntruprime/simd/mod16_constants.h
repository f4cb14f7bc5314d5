/* The constants of Barrett and Montgomery arithmetic modulo Q, in 16 bits. */
#ifndef NTRUPRIME_SIMD_MOD16_CONSTANTS_H
#define NTRUPRIME_SIMD_MOD16_CONSTANTS_H

#include <stdint.h>

#include "params.h"

/* round(w * 2^15 / Q): the companion of a centred constant w in a Barrett multiplication. */
#define BARRETT_SCALED(w) ((int16_t)(((w) * 65536 + ((w) < 0 ? -Q : Q)) / (2 * Q)))

/* -1/Q mod 2^16, by Newton's iteration from Q * Q = 1 mod 8. */
#define NEWTON_STEP(x) ((x) * (2u - Q * (x)))
#define MINUS_Q_INVERSE ((int16_t)(0u - NEWTON_STEP(NEWTON_STEP(NEWTON_STEP(1u * Q)))))

#endif
