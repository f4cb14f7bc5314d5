MUL ?= neon/ntt.c
PROVED ?= $(MUL)
KERNEL_STACK ?= (3072*L+512)
include $(FAMILY_DIR)/neon/neon.mk
