# An implementation in a pqm4 or pqax checkout gets that checkout's hashes: the tuned ones on its
# own kind of processor, and elsewhere the portable ones with which it makes test vectors.
MUPQ_ON_TARGET := $(if $(filter describe,$(MAKECMDGOALS)),,$(filter $(MUPQ_ARCH),$(processor)))
MUPQ_SIDE := $(if $(MUPQ_ON_TARGET),TARGET,HOST)

MUPQ_FLAGS := $(if $(MUPQ_ON_TARGET),-DMUPQ -DMUPQ_ITERATIONS=1 $(MUPQ_TARGET_FLAGS))
# pqm4 compiles and links in one command, and so gives all its code this flag of the linker's.
MUPQ_FLAGS += $(if $(filter cortex-m4,$(MUPQ_ON_TARGET)),-ffreestanding)
MUPQ_FLAGS += $(addprefix -I,$(MUPQ_$(MUPQ_SIDE)_INCLUDES))
DEFINES += $(MUPQ_FLAGS)

# mupq's own programs call functions that an api.h has left undeclared.
DEFINES += -Wno-error=implicit-function-declaration

SHARED_SOURCES := $(MUPQ_$(MUPQ_SIDE)_SOURCES)
SHARED_FLAGS := -w $(MUPQ_FLAGS)

# mupq does not ask for its contexts to be released.
HEAP_CONTEXTS :=
