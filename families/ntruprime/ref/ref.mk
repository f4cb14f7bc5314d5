# Portable C, written to be read beside the specification.
MUL ?= ref/rq_mul.c
MUL_PAIR ?= ref/rq_mul_pair.c
BIG_BY_BIG ?= 1
RQ_INV ?= ref/rq_inv.c
R3_MUL ?= ref/r3_mul.c
R3_INV ?= ref/r3_inv.c
CODEC ?= ref/codec.c
COEFFS ?= ref/coeffs.c
MUL_STACK ?= (16*PADDED)
INV_STACK ?= (16*PADDED)
