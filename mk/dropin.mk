# Someone else's directory. kemrig has written a Makefile that says what it found there, with paths
# relative to itself, and that includes this. The directory's config.mk may add to it.
COMPAT := $(KEMRIG)/common/compat
processor = $(if $(filter m4,$(TARGET)),cortex-m4,$(subst arm64,aarch64,$(cc_machine)))
cc_machine = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>&1)))
include $(CONFIG)

DROP_IN := 1
DESCRIBED += DROP_IN SECRET_SITES
API_INCLUDES := $(HERE)runner
INCLUDES := $(addprefix $(HERE),$(OWN_INCLUDES) $(sort $(ASSEMBLY_INCLUDES)) include)
LIBC_SOURCES := $(if $(filter-out hosted,$(TARGET)),compat/libc.c)
LIBC_SOURCES += $(addprefix compat/libraries/,$(FOR_ARCHIVES))
LDLIBS += $(MATHS_LIBRARY)

# Its warnings are not ours to mend, nor is C that compilers accepted when it was written.
WARNINGS := -w -fcommon -Wno-error=implicit-function-declaration
WARNINGS += -Wno-error=incompatible-pointer-types -Wno-error=int-conversion
ASSEMBLY_FLAGS := -Wa,--noexecstack
DEFINES += $(if $(filter cortex-m4,$(ARCH)),-DPQM4)
DEFINES += $(if $(SUPERCOP),-fwrapv -include $(COMPAT)/supercop/namespace.h)

# Code written for PQClean must release its contexts. Those of pqm4 and pqax lie inline.
PQCLEAN := $(if $(shell grep -l PQCLEAN_ $(HERE)runner/api.h),1)
HEAP_CONTEXTS ?= $(if $(filter cortex-m4,$(ARCH))$(SUPERCOP),,$(PQCLEAN))
COMMON_CFLAGS += $(if $(HEAP_CONTEXTS),-DCOUNT_CONTEXTS)
DESCRIBED += HEAP_CONTEXTS

include $(KEMRIG)/mk/fastest_primitives.mk

# Code for several processors may have sources that only some of them can compile.
UNFIT := $(if $(PARTICULAR),$(filter-out $(SOURCES_FOR_$(processor)),$(PARTICULAR)))
SOURCES := $(addprefix $(HERE),$(filter-out $(UNFIT),$(OWN_SOURCES))) $(GLUE_SOURCES)
$(foreach file,$(YIELDING),$(eval DEFINES_$(notdir $(file)) += -include $(COMPAT)/yield.h))

# `name` or `name=symbol` takes its operands from the reference's kernel of that name.
open := (
operands = $(addprefix $(open),$(word 2,$(subst $(open), ,$(filter $1$(open)% $1=%,$(REFERENCE_KERNELS)))))
declared = $1$(if $(findstring $(open),$1),,$(call operands,$(firstword $(subst =, ,$1))))
KERNELS := $(foreach kernel,$(KERNELS),$(call declared,$(kernel)))
HEADLINE_KERNEL := $(foreach k,$(HEADLINE_KERNEL),$(if $(filter $k$(open)% $k=%,$(KERNELS)),$k))

include $(KEMRIG)/mk/variant.mk
