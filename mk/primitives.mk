# The slots of common/. A family lists those that it needs in PRIMITIVES.
SORT ?= sort.c
AES ?= aes_stream.c
SHA512 ?= sha512_blocks.c
# Behind fips202.h and, for ARCH = aarch64, fips202x2.h.
KECCAK ?= keccak.c $(if $(filter aarch64,$(ARCH)),fips202x2.c)

PRIMITIVE_SOURCES += $(foreach slot,$(PRIMITIVES),$($(slot)))
PRIMITIVE_SOURCES += $(if $(filter SHA512,$(PRIMITIVES)),sha512.c)
PRIMITIVE_SOURCES += $(if $(filter KECCAK,$(PRIMITIVES)),fips202.c)
