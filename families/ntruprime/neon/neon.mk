# Everything but the multiplier, shared so that the Neon variants differ in that alone.
ARCH ?= aarch64
SIMD := neon
INV_STACK ?= (20480+16*PADDED)
AES ?= $(if $(filter aes,$(FEATURES)),armv8/aes_stream.c,neon/aes_stream.c)
SHA512 ?= $(if $(filter sha512,$(FEATURES)),armv8/sha512_blocks.c,neon/sha512_blocks.c)
include $(FAMILY_DIR)/simd/simd.mk
