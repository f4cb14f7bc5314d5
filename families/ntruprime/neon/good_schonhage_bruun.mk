MUL ?= neon/good_schonhage_bruun.c neon/good_schonhage_bruun_small.c \
       neon/good_schonhage_bruun_big.c neon/good_schonhage_bruun_base.c neon/fold.c
STAGES ?= gsb_small_good_schonhage gsb_small_radix3 gsb_bruun \
          gsb_good_radix3 gsb_schonhage gsb_bruun gsb_trinomial_products \
          gsb_bruun_inverse gsb_schonhage_inverse gsb_good_radix3_inverse rq_fold
BIG_BY_BIG ?= 1
MUL_STACK ?= 16896
MUL_PAIR_STACK ?= 23552
include $(FAMILY_DIR)/neon/neon.mk
