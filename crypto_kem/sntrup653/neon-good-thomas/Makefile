RECIPE := neon/good_thomas

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
