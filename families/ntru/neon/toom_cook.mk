ARCH ?= aarch64
SIMD := neon
include $(FAMILY_DIR)/simd/simd.mk
