# Portable C, written to be read beside the specification.
MUL ?= ref/rq_mul.c
S2_INV ?= ref/s2_inv.c
S3_MUL ?= ref/s3_mul.c
S3_INV ?= ref/s3_inv.c
CODEC ?= ref/codec.c
COEFFS ?= ref/coeffs.c
KERNEL_STACK ?= (16*PADDED)
