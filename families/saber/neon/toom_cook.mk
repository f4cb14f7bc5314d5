MUL ?= neon/toom_cook.c
KERNEL_STACK ?= (2048*L+10752)
include $(FAMILY_DIR)/neon/neon.mk
