RECIPE := neon/good_schonhage_bruun

KEMRIG ?= ../../..
include $(KEMRIG)/mk/variant.mk
