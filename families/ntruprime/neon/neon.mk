# Everything but the multiplier, shared so that the Neon variants differ in that alone.
ARCH ?= aarch64
SIMD := neon
RQ_INV ?= neon/rq_inv.c neon/jump_divsteps.c neon/jump_product.c neon/jump_transform.c
INV_STACK ?= (20480+16*PADDED)
R3_MUL ?= simd/r3_mul.c
R3_INV ?= simd/r3_inv.c
CODEC ?= neon/codec.c
COEFFS ?= neon/coeffs.c
SORT ?= neon/sort.c
AES ?= $(if $(filter aes,$(FEATURES)),armv8/aes_stream.c,neon/aes_stream.c)
SHA512 ?= $(if $(filter sha512,$(FEATURES)),armv8/sha512_blocks.c,neon/sha512_blocks.c)
