# The kernels that Neon and AVX2 share. SIMD names the directories of their headers.
RQ_INV ?= simd/rq_inv.c $(SIMD)/jump_divsteps.c $(SIMD)/jump_product.c simd/jump_transform.c
R3_MUL ?= simd/r3_mul.c
R3_INV ?= simd/r3_inv.c
CODEC ?= simd/codec.c
COEFFS ?= $(SIMD)/coeffs.c
SORT ?= $(SIMD)/sort.c
