RECIPE := m4/mixed_radix_1620

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
