/* The embedded emulator, which takes the system calls of AArch64 Linux with their number in r12. */
#include <errno.h>
#include <string.h>

#include "hal/port.h"
#include "runtime.h"

enum { READ = 63, WRITE = 64, EXIT = 94, MMAP = 222, MPROTECT = 226, HYPERCALL = 0x4b00 };
enum { SPAN_BEGIN = 1, SPAN_END = 2, MODEL_CYCLES = 3 };
enum { NO_ACCESS = 0, READ_WRITE = 3, PRIVATE_ANONYMOUS = 0x22 };

static uint32_t ask_emulator(uint32_t number, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    register uint32_t r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c;
    register uint32_t r3 __asm__("r3") = d, r12 __asm__("r12") = number;
    __asm__ volatile("svc #0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r12) : "memory");
    return r0;
}

_Noreturn void _start(void)
{
    hal_exit(main());
}

void hal_setup(enum clock_mode mode)
{
    (void)mode;
}

size_t hal_read(void *bytes, size_t capacity)
{
    return ask_emulator(READ, 0, (uintptr_t)bytes, capacity, 0);
}

void hal_write(const void *bytes, size_t length)
{
    if (ask_emulator(WRITE, 1, (uintptr_t)bytes, length, 0) != length)
        hal_exit(1);
}

void hal_exit(int status)
{
    for (;;)
        ask_emulator(EXIT, (uint32_t)status, 0, 0, 0);
}

uint8_t *hal_memory_above(size_t guard, size_t size)
{
    uint32_t area = ask_emulator(MMAP, 0, guard + size + HAL_PAGE, NO_ACCESS, PRIVATE_ANONYMOUS);
    if (ask_emulator(MPROTECT, area + guard, size, READ_WRITE, 0) != 0)
        hal_give_up("out of memory", 1);
    return (uint8_t *)area + guard;
}

uint8_t *hal_guarded_memory(size_t size)
{
    return hal_memory_above(HAL_PAGE, size);
}

size_t hal_get_stack_size(void)
{
    return SPARE_STACK_BYTES;
}

uint8_t *hal_spare_stack(void)
{
    static uint8_t *bottom;
    if (!bottom)
        bottom = hal_memory_above(STACK_GUARD_BYTES, SPARE_STACK_BYTES);
    return bottom;
}

int hal_open_counter(const char *name)
{
    return strcmp(name, "model") == 0 ? 0 : ENOENT;
}

/* This one answer takes two registers. */
uint64_t hal_get_time(void)
{
    register uint32_t low __asm__("r0") = MODEL_CYCLES, high __asm__("r1");
    register uint32_t number __asm__("r12") = HYPERCALL;
    __asm__ volatile("svc #0" : "+r"(low), "=r"(high) : "r"(number) : "memory");
    return (uint64_t)high << 32 | low;
}

#ifdef HAL_CHIP_GENERATOR
/* Makes up the difference between two costs, both in cycles of the model: that of pqm4's
 * randombytes with libopencm3's driver, and that of ours, which has a short way for one word. */
void hal_await_random(size_t length)
{
    enum { CYCLES_TO_A_TURN = 3 };
    int words = (int)(length + 3) / 4;
    int theirs = 50 + 54 * words;
    int ours = length == 4 ? 62 : 225 + 3 * words;
    int turns = (theirs - ours) / CYCLES_TO_A_TURN;
    __asm__ volatile("1: subs %0, #1\n\tbgt 1b" : "+l"(turns) : : "cc");
}
#endif

/* Every call is a span, so that the emulator checks the alignment of its accesses. */
void hal_span_begin(void)
{
    ask_emulator(HYPERCALL, SPAN_BEGIN, 0, 0, 0);
}

void hal_span_end(void)
{
    ask_emulator(HYPERCALL, SPAN_END, 0, 0, 0);
}
