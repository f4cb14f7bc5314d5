# Everything but the multiplier, shared so that the Cortex-M4 variants differ in that alone.
ARCH ?= cortex-m4
RQ_INV ?= m4/rq_inv.c
R3_MUL ?= m4/r3_mul.c
R3_INV ?= m4/r3_inv.c
CODEC ?= m4/codec.c
COEFFS ?= m4/coeffs.c
SORT ?= m4/sort.c
AES ?= m4/aes_stream.c m4/aes_round.S
SHA512 ?= m4/sha512_blocks.c m4/sha512_compress.S
INV_STACK ?= (27*PADDED)
