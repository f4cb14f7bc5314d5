RECIPE := neon/toom_cook

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
