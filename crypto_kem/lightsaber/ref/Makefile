RECIPE := ref/ref

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
