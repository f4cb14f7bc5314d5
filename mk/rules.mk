# Compiling and linking. Every rule always runs, and cached.sh decides by content what is current.
TARGET ?= $(if $(filter cortex-m4,$(ARCH)),m4,hosted)
BUILD ?= $(KEMRIG)/build
OPT ?= O3
SYSTEM_RANDOMBYTES := $(COMMON_DIR)/randombytes.c
include $(KEMRIG)/mk/target-$(TARGET).mk
include $(KEMRIG)/mk/instrument.mk

SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
digest = $(shell printf %s $(call quote,$1) | $(SHA256) | cut -c1-12)

# What the compiler is, as opposed to what it is called: an upgrade in place changes this.
ifeq ($(origin COMPILER_ID),undefined)
COMPILER_ID := $(shell { $(CC) --version; cat "$$(command -v $(CC) | head -n 1)"; } 2>&1 | $(SHA256))
endif

BASE_FLAGS := -std=gnu11 -g1 -ffunction-sections -fdata-sections $(TARGET_FLAGS) $(ARCH_FLAGS)
COMMON_INCLUDES := $(addprefix -I,$(COMMON_PATH))
WARNINGS ?= -Wall -Wextra
FLAGS := $(BASE_FLAGS) $(NEEDED_FLAGS)
FLAGS += -$(OPT) $(if $(LTO),-flto=auto) $(INSTRUMENT_FLAGS) $(CFLAGS)
ifneq ($(filter runner objects,$(MAKECMDGOALS)),)
FLAGS += -DKEMRIG_RUNNER
# Without the system's C library, a runner has one thread and no thread pointer.
FLAGS += $(if $(filter hosted,$(TARGET)),,-D__thread= -D_Thread_local=)
endif
COMMON_FLAGS := $(FLAGS) -Wall -Wextra $(COMMON_CFLAGS) $(COMMON_INCLUDES)
KEM_FLAGS := $(FLAGS) $(WARNINGS) $(DEFINES) $(addprefix -I,$(INCLUDES))
RUNNER_FLAGS := $(BASE_FLAGS) -O2 -Wall -Wextra -DKEMRIG_RUNNER $(RUNNER_CFLAGS)

OUT := $(BUILD)/$(TARGET)/$(call digest,$(CC) $(COMPILER_ID) $(COMMON_FLAGS)$(BOARD)$(CHIP_GENERATOR))/$(SCHEME)/$(NAME)
LIBRARY := $(OUT)/libkem.a
RUNNER := $(OUT)/runner
CACHED := SHA256='$(SHA256)' PRODUCTS='$(LIBRARY) $(RUNNER)' sh $(KEMRIG)/mk/cached.sh

# Compilers report the headers that they read, but not a new one that would hide them, nor an
# assembler's .include. So the names of the shared headers count, and all of a variant's own files.
HEADERS := $(call digest,$(sort $(wildcard $(COMMON_PATH:=/*.h))))
FAMILY_HEADERS := $(HEADERS)$(call digest,$(sort $(wildcard $(FAMILY_PATH:=/*.h))))
OWN_FILES := $(shell cd $(VARIANT_DIR) && find -L . -type f ! -path '*/.git/*' -exec $(SHA256) {} + \
    | sort | $(SHA256))

# object_digest(directory, suffix and flags). Neighbouring sources share one, which saves processes.
same = $(and $(findstring $1,$2),$(findstring $2,$1))
remember = $(eval DIGESTED := $$1)$(eval DIGEST := $$(call digest,$$(CC) $$(COMPILER_ID) $$1))
object_digest = $(if $(call same,$1,$(DIGESTED)),,$(call remember,$1))$(DIGEST)

# object_rule(list, source, flags, extra identity) adds to the list an object that all variants
# with the same source and flags share.
define object_rule
object := $(BUILD)/objects/$(basename $(notdir $2))-$(call object_digest,$(dir $2) $(suffix $2) $3).o
$1 := $$($1) $$(object)
ASSEMBLED := $$(ASSEMBLED) $(if $(filter %.S %.s,$2),$$(object))
$$(object): FORCE
	@$(call own_dir,$2) $$(CACHED) $$@ $(call quote,$4) '$2' $$(CC) $(subst $$,$$$$,$3) -c $2
endef
own = $(if $(filter $(COMMON_DIR)/%,$1),$(HEADERS),$(FAMILY_HEADERS)$(call unless_shared,$1,$(OWN_FILES)))
own_dir = $(if $(filter $(VARIANT_DIR)/%.S $(VARIANT_DIR)/%.s,$1),OWN_DIR=$(VARIANT_DIR),OWN_DIR=)
unless_shared = $(if $(filter $(KEMRIG)/families/% $(SHARED_SOURCES) %.i,$1),,$2)
add_object = $(eval $(call object_rule,$1,$2,$(call quoted,$3),$(call own,$2)))

# add_source(list, source, flags) is add_object for code that may hold hashes of its own.
marked = $1
ifeq ($(INSTRUMENT)-$(DROP_IN),hashing-1)
include $(KEMRIG)/mk/marks.mk
endif
add_source = $(call add_object,$1,$(call marked,$2,$3),$3$(if $(filter %.S %.s,$2), $(ASSEMBLY_FLAGS)))

$(foreach s,$(KEM_SOURCES),$(call add_source,KEM_OBJECTS,$s,$(FLAGS_OF_$s) $(KEM_FLAGS) $(DEFINES_$(notdir $s))))
$(foreach s,$(COMMON_SOURCES),$(call add_object,COMMON_OBJECTS,$s,$(COMMON_FLAGS)))
# Someone else's hashes, which several drop-ins share.
$(foreach s,$(SHARED_SOURCES),$(call add_source,COMMON_OBJECTS,$s,$(FLAGS_OF_$s) $(FLAGS) $(SHARED_FLAGS)))

# The runner's share of the variant, unlinked. Assembly is first, as the likeliest to be refused.
objects: $(ASSEMBLED) $(KEM_OBJECTS) $(COMMON_OBJECTS)

.PHONY: objects library clean FORCE
ifeq ($(filter runner,$(MAKECMDGOALS)),)
$(foreach s,$(SYSTEM_RANDOMBYTES),$(call add_object,COMMON_OBJECTS,$s,$(COMMON_FLAGS)))
library: $(KEM_OBJECTS) $(COMMON_OBJECTS)
	@mkdir -p $(OUT) && rm -f $(LIBRARY) && $(AR) rcs $(LIBRARY) $^
	@echo $(LIBRARY)
else
include $(KEMRIG)/mk/runner.mk
endif

clean:
	rm -rf $(BUILD)/*/*/$(SCHEME)/$(NAME) $(wildcard $(KEM_OBJECTS:=*))
