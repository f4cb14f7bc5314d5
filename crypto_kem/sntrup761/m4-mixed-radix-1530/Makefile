RECIPE := m4/mixed_radix_1530

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
