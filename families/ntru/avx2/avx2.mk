# BMI serves only Keccak's andn and rorx. Nothing uses pdep or pext, which are slow before Zen 3.
ARCH ?= x86_64
NEEDS := avx2 pclmulqdq bmi1 bmi2
SIMD := avx2
include $(FAMILY_DIR)/simd/simd.mk
