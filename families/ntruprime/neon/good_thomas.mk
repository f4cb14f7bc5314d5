MUL ?= neon/good_thomas.c neon/good_thomas_rows.c
STAGES ?= good_thomas_widen \
    good_thomas_split good_thomas_upper good_thomas_lower \
    good_thomas_split good_thomas_upper good_thomas_lower \
    good_thomas_products \
    good_thomas_lower_inverse good_thomas_upper_inverse good_thomas_merge good_thomas_fold
include $(FAMILY_DIR)/neon/neon.mk
