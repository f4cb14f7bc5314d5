# Builds that observe themselves, chosen by INSTRUMENT. No headline figure comes from one.
ifeq ($(INSTRUMENT),hashing)
COMMON_CFLAGS += -DPROFILE_HASHING
RUNNER_CFLAGS += -DPROFILE_HASHING
endif

ifeq ($(INSTRUMENT),calls)
RUNNER_CFLAGS += -DPROFILE_CALLS
# Only Clang can add the hooks after inlining. kemrig tells GCC what to leave out, in CFLAGS.
INSTRUMENT_FLAGS := -finstrument-functions$(if $(filter clang,$(CC_FAMILY)),-after-inlining)
# Whatever is declared inline counts as part of its caller, at every level of optimisation.
UNHOOKED := -Dinline=__attribute__((no_instrument_function))__inline__
DEFINES += $(UNHOOKED)
COMMON_CFLAGS += $(UNHOOKED)
endif

ifeq ($(INSTRUMENT),sanitize)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
HAS_RUNTIME := $(if $(filter hosted,$(TARGET)),$(shell file=$$(mktemp) && \
    echo 'int main(void) { return 0; }' | $(CC) $(SANITIZERS) -x c - -o "$$file" 2>/dev/null && \
    echo 1; rm -f "$$file"))
ifeq ($(HAS_RUNTIME),)
INSTRUMENT_FLAGS := -fsanitize=undefined -fsanitize-undefined-trap-on-error
else
INSTRUMENT_FLAGS := $(SANITIZERS)
endif
CC_ARCH := $(subst arm64,aarch64,$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))))
ifeq ($(TARGET)-$(filter-out $(MACHINE),$(CC_ARCH)),hosted-aarch64)
# A cross build names the cross compiler's own loader and libraries, so that QEMU finds them.
LOADER := $(realpath $(shell $(CC) -print-file-name=ld-linux-aarch64.so.1))
LDFLAGS += -Wl,--dynamic-linker=$(LOADER),--disable-new-dtags,-rpath,$(dir $(LOADER))
endif
ifeq ($(CC_FAMILY)-$(ARCH),gcc-aarch64)
# GCC writes Neon's wrapping arithmetic with C operators, and would report its own header.
INSTRUMENT_FLAGS += -fno-sanitize=signed-integer-overflow
endif
endif
