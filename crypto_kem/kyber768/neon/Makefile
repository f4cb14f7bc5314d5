RECIPE := neon/neon

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
