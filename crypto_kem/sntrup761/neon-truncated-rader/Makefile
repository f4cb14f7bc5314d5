RECIPE := neon/truncated_rader

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
