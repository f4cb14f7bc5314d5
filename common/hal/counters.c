/* The counters that a job can choose. The runner never falls back from one to another. */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "port.h"

static uint64_t read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t (*read_counter)(void) = read_clock;

#ifdef __x86_64__
static uint64_t read_tsc(void)
{
    uint32_t low, high;
    __asm__ volatile("lfence\n\trdtsc\n\tlfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}
#endif

#ifdef __aarch64__
/* Raises SIGILL unless a kernel module has opened the register to user space. */
static uint64_t read_pmccntr(void)
{
    uint64_t cycles;
    __asm__ volatile("isb\n\tmrs %0, pmccntr_el0" : "=r"(cycles) : : "memory");
    return cycles;
}
#endif

#if defined(__aarch64__) && defined(__linux__)
enum { EMULATOR_SYSCALL = 0x4b00, SPAN_BEGIN = 1, SPAN_END = 2, MODEL_CYCLES = 3 };

static uint64_t ask_emulator(uint64_t request)
{
    register uint64_t x0 __asm__("x0") = request, x8 __asm__("x8") = EMULATOR_SYSCALL;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8) : "memory");
    return x0;
}

static uint64_t read_model(void)
{
    return ask_emulator(MODEL_CYCLES);
}

void hal_span_begin(void)
{
    if (read_counter == read_model)
        ask_emulator(SPAN_BEGIN);
}

void hal_span_end(void)
{
    if (read_counter == read_model)
        ask_emulator(SPAN_END);
}
#else
void hal_span_begin(void)
{
}

void hal_span_end(void)
{
}
#endif

static const struct {
    const char *name;
    uint64_t (*read)(void);
} counters[] = {
    {"perf", hal_read_pmu},    {"kperf", hal_read_pmu}, {"clock", read_clock},
#ifdef __x86_64__
    {"tsc", read_tsc},
#endif
#ifdef __aarch64__
    {"pmccntr", read_pmccntr},
#endif
#if defined(__aarch64__) && defined(__linux__)
    {"model", read_model},
#endif
};

int hal_open_counter(const char *name)
{
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++)
        if (strcmp(name, counters[i].name) == 0) {
            read_counter = counters[i].read;
            return read_counter == hal_read_pmu ? hal_open_pmu() : 0;
        }
    return ENOENT;
}

uint64_t hal_get_time(void)
{
    return read_counter();
}
