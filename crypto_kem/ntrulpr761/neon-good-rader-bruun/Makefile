RECIPE := neon/good_rader_bruun

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
