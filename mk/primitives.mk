# The slots of common/. A family lists those that it needs in PRIMITIVES.
SORT ?= sort.c
AES ?= aes_stream.c
SHA512 ?= sha512_blocks.c

PRIMITIVE_SOURCES += $(foreach slot,$(PRIMITIVES),$($(slot)))
PRIMITIVE_SOURCES += $(if $(filter SHA512,$(PRIMITIVES)),sha512.c)
