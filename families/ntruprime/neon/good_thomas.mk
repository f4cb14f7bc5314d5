MUL ?= neon/good_thomas.c neon/good_thomas_rows.c
STAGES ?= good_thomas_widen \
    good_thomas_split good_thomas_upper good_thomas_lower \
    good_thomas_split good_thomas_upper good_thomas_lower \
    good_thomas_products \
    good_thomas_lower_inverse good_thomas_upper_inverse good_thomas_merge good_thomas_fold
# Two transforms, of 1536, 2048 or 3072 words, and some small frames.
MUL_STACK ?= (8*$(if $(filter 653 761,$(P)),1536,$(if $(filter 1277,$(P)),3072,2048))+256)
include $(FAMILY_DIR)/neon/neon.mk
