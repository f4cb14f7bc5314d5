# A Cortex-M4 with its FPU and no operating system. BOARD names the place where a runner goes:
# the embedded emulator, or a pair of files common/hal/m4/BOARD.{c,ld}.
ifeq ($(origin CC),default)
CC := arm-none-eabi-gcc
ifeq ($(shell command -v $(CC)),)
$(error $(NAME) is Cortex-M4 code. Install gcc-arm-none-eabi and libnewlib-arm-none-eabi, or set CC)
endif
endif
ifeq ($(origin AR),default)
AR = "$$($(CC) -print-prog-name=ar)"
endif
ARCH_FLAGS ?= -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16

# The library leaves randombytes to its user.
SYSTEM_RANDOMBYTES :=

BOARD ?= emulator
RUNNER_CFLAGS += -fno-builtin $(if $(CHIP_GENERATOR),-DHAL_CHIP_GENERATOR)
HAL_SOURCES := $(addprefix hal/m4/,$(BOARD).c runtime.c string.c aeabi.S) hal/compare.c
ifneq ($(BOARD),emulator)
RUNNER_CFLAGS += -DHAL_BARE_BOARD
HAL_SOURCES += $(addprefix hal/m4/,startup.c memory.c serial.c counters.c)
LINKER_SCRIPTS := $(addprefix $(COMMON_DIR)/hal/m4/,$(BOARD).ld sections.ld)
endif
LINK ?= $(CC) $(FLAGS) $(LDFLAGS) -nostdlib -Wl,--gc-sections,-z,noexecstack
