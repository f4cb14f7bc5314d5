# Everything but the multiplier, shared so that the Cortex-M4 variants differ in that alone.
ARCH ?= cortex-m4
RQ_INV ?= ref/rq_inv.c
R3_MUL ?= ref/r3_mul.c
R3_INV ?= ref/r3_inv.c
CODEC ?= ref/codec.c
COEFFS ?= ref/coeffs.c
INV_STACK ?= (16*PADDED)
