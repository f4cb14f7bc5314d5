MUL ?= neon/truncated_rader.c neon/truncated_rader_products.c
STAGES ?= trader_radix12_small trader_rader17 trader_radix12 trader_rader17 trader_products \
	trader_rader17_inverse trader_radix12_inverse trader_fold
BIG_BY_BIG ?= 1
MUL_STACK ?= 8704
MUL_PAIR_STACK ?= 12288
include $(FAMILY_DIR)/neon/neon.mk
