# For a drop-in that has other sources for other processors. kemrig gives the processor's TIER:
# avx2, aarch64 or portable. Config.tier, in src/kemrig/core/values.py, says which is which.
TIER ?= portable
OWN_SOURCES := $(filter-out $(filter-out $(SOURCES_IN_$(TIER)),$(TIERED)),$(OWN_SOURCES))
ifeq ($(TIER),avx2)
DEFINES += -mavx2 -mbmi -mbmi2 -mpopcnt -maes
endif
