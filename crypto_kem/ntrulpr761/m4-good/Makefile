RECIPE := m4/good

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
