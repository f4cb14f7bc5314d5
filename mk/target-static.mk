# A static Linux program that brings its own few C library functions. The same file runs on a
# board, whatever its distribution, under QEMU and in the embedded emulator.
TARGET_FLAGS := -fno-pie -fno-stack-protector -U_FORTIFY_SOURCE
RUNNER_CFLAGS += -fno-builtin
HAL_SOURCES := hal/posix.c hal/overflow.c hal/counters.c hal/linux.c
HAL_SOURCES += hal/libc.c hal/string.c hal/compare.c
LINK ?= $(CC) $(FLAGS) $(LDFLAGS) -static -nostdlib -Wl,--gc-sections
