# The kernels that Neon and AVX2 share. SIMD names the directories of their headers.
MUL ?= simd/rq_mul.c
S2_INV ?= $(SIMD)/s2_inv.c
S3_MUL ?= simd/s3_mul.c
S3_INV ?= simd/s3_inv.c
CODEC ?= simd/codec.c
COEFFS ?= simd/coeffs.c
SORT ?= $(SIMD)/sort.c
KERNEL_STACK ?= (20*PADDED)
