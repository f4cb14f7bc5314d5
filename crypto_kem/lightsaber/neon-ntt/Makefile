RECIPE := neon/ntt

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
