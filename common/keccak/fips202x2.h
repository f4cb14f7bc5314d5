/* Two SHAKE computations of equal lengths at once, behind pqax's API. */
#ifndef KEMRIG_FIPS202X2_H
#define KEMRIG_FIPS202X2_H

#include <stddef.h>
#include <stdint.h>

#include "keccak.h"

/* Private names, so that code with its own SHAKE links beside this one. */
#define shake128x2 kemrig_shake128x2
#define shake128x2_absorb kemrig_shake128x2_absorb
#define shake128x2_squeezeblocks kemrig_shake128x2_squeezeblocks
#define shake256x2 kemrig_shake256x2
#define shake256x2_absorb kemrig_shake256x2_absorb
#define shake256x2_squeezeblocks kemrig_shake256x2_squeezeblocks

#ifdef __ARM_NEON
#include <arm_neon.h>
typedef uint64x2_t v128;
#endif

typedef struct {
    uint64_t lanes[2][25];
} keccakx2_state;

/* absorb takes both inputs whole: it initialises, absorbs and pads. */

void shake128x2(uint8_t *out0, uint8_t *out1, size_t out_length, const uint8_t *in0,
                const uint8_t *in1, size_t in_length);
void shake128x2_absorb(keccakx2_state *state, const uint8_t *in0, const uint8_t *in1,
                       size_t length);
void shake128x2_squeezeblocks(uint8_t *out0, uint8_t *out1, size_t blocks, keccakx2_state *state);

void shake256x2(uint8_t *out0, uint8_t *out1, size_t out_length, const uint8_t *in0,
                const uint8_t *in1, size_t in_length);
void shake256x2_absorb(keccakx2_state *state, const uint8_t *in0, const uint8_t *in1,
                       size_t length);
void shake256x2_squeezeblocks(uint8_t *out0, uint8_t *out1, size_t blocks, keccakx2_state *state);

#endif
