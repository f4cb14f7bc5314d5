# x86-64 with AVX2, for P = 761.
ARCH ?= x86_64
NEEDS := avx2 aes bmi1 bmi2 popcnt
include $(FAMILY_DIR)/ref/ref.mk
