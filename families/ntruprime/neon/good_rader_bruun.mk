MUL ?= neon/good_rader_bruun.c neon/good_rader_bruun_base.c neon/fold.c
STAGES ?= grb_good_thomas_small grb_rader17 grb_radix32 grb_cooley_tukey grb_bruun \
	grb_good_thomas grb_rader17 grb_radix32 grb_cooley_tukey grb_bruun \
	grb_weighted_8x8 grb_trinomial_8x8 grb_weighted_16x16 \
	grb_cooley_tukey_inverse grb_bruun_inverse grb_radix32_inverse grb_rader17_inverse \
	grb_good_thomas_inverse rq_fold
BIG_BY_BIG ?= 1
MUL_STACK ?= 9216
MUL_PAIR_STACK ?= 12288
include $(FAMILY_DIR)/neon/neon.mk
