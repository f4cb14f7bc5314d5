# An ordinary program or library, on the system's C library.
MACHINE := $(subst arm64,aarch64,$(shell uname -m))
ifeq ($(origin CC),default)
ifneq ($(filter-out $(MACHINE),$(ARCH)),)
CC := $(ARCH)-linux-gnu-gcc
ifeq ($(shell command -v $(CC)),)
$(error $(NAME) is $(ARCH) code. Install gcc-$(ARCH)-linux-gnu, or name a cross compiler in CC)
endif
endif
endif
ifeq ($(origin AR),default)
AR = "$$($(CC) -print-prog-name=ar)"
endif

SYSTEM ?= $(shell uname -s)
HAL_SOURCES := hal/posix.c hal/overflow.c hal/counters.c
HAL_SOURCES += hal/$(if $(filter Darwin,$(SYSTEM)),macos,linux).c
RUNNER_CFLAGS += -DHAS_THREAD_STORAGE

# Nothing can stand in front of a sanitizer's allocator, or of one that is linked statically.
ifeq ($(filter sanitize,$(INSTRUMENT))$(filter -fsanitize=% -static%,$(CFLAGS) $(LDFLAGS)),)
HAL_SOURCES += hal/allocator.c
HAL_LIBRARIES := $(if $(filter Linux,$(SYSTEM)),-ldl)
else
RUNNER_CFLAGS += -DHEAP_UNCOUNTED
endif

LINK ?= $(CC) $(FLAGS) $(LDFLAGS) -Wl,$(if $(filter Darwin,$(SYSTEM)),-dead_strip,--gc-sections)
