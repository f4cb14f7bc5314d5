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
ifeq ($(TARGET),hosted)
INSTRUMENT_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all
else
# No runtime library here, so no ASan, and UBSan traps.
INSTRUMENT_FLAGS := -fsanitize=undefined -fsanitize-undefined-trap-on-error
endif
ifeq ($(CC_FAMILY)-$(ARCH),gcc-aarch64)
# GCC writes Neon's wrapping arithmetic with C operators, and would report its own header.
INSTRUMENT_FLAGS += -fno-sanitize=signed-integer-overflow
endif
endif
