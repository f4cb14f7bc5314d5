# The slots of common/. A family lists those that it needs in PRIMITIVES.
SORT ?= sort.c
AES ?= aes_stream.c
AES_MODES ?= aes.c
SHA512 ?= sha512_blocks.c
KECCAK ?= $(if $(filter aarch64,$(ARCH)),$(if $(filter sha3,$(FEATURES)),armv8,neon)/)keccak_f1600.c

PRIMITIVE_SOURCES += $(foreach slot,$(PRIMITIVES),$($(slot)))
PRIMITIVE_SOURCES += $(if $(filter SHA512,$(PRIMITIVES)),sha512.c)
PRIMITIVE_SOURCES += $(if $(filter KECCAK,$(PRIMITIVES)),keccak.c fips202.c fips202x2.c)
