/* What the runner needs from a platform, beyond hal.h. */
#ifndef KEMRIG_HAL_PORT_H
#define KEMRIG_HAL_PORT_H

#include <stdbool.h>

#include "hal.h"

/* Returns the number of bytes read, and 0 at the end of the job. */
size_t hal_read(void *bytes, size_t capacity);
void hal_write(const void *bytes, size_t length);
_Noreturn void hal_exit(int status);

/* The sizes of the runner's own arrays. */
#ifdef __thumb__
enum { POOL_BYTES = 12 << 10, TAPE_BYTES = 4 << 10, WIRE_BYTES = 512, MOST_SAMPLES = 16 };
#else
enum { POOL_BYTES = 32 << 10, TAPE_BYTES = 4 << 20, WIRE_BYTES = 4096, MOST_SAMPLES = 1024 };
#endif

/* Memory with an inaccessible page on each side. size is a multiple of HAL_PAGE. */
uint8_t *hal_guarded_memory(size_t size);

/* The lowest address of the stack for watched calls, which has hal_get_stack_size() bytes. */
uint8_t *hal_spare_stack(void);

#ifdef HAL_BARE_BOARD
/* Without pages, the guards are only gaps, and watched calls use the far end of the one stack. */
enum { HAL_PAGE = 64 };

/* The buffers lie within the stack, so whatever may need much of it starts below them. */
void hal_run_below_buffers(void (*command)(void));

/* Keeps a large array of the runner's out of the RAM that timed code may need. */
#define RUNNER_ARRAY __attribute__((section(".bss.runner_array")))
#else
#define hal_run_below_buffers(command) (command)()
#define RUNNER_ARRAY

#ifdef __thumb__
enum { HAL_PAGE = 1 << 12 }; /* the emulator's, which tells the buffers' sizes by their pages */
#else
enum { HAL_PAGE = 1 << 16 }; /* the largest that an AArch64 kernel uses */
#endif

/* A frame of STACK_LIMIT bytes still has room for its calls. The guard below takes only addresses,
 * and is so large that no frame steps over it. kemrig's exits.py knows the message. */
enum { STACK_LIMIT = 8 << 20, SPARE_STACK_BYTES = STACK_LIMIT + (64 << 10) };
enum { STACK_GUARD_BYTES = 256 << 20 };
#define STACK_OVERFLOW "stack overflow: the limit is 8 MiB"

/* As hal_guarded_memory, with so many inaccessible bytes below it. */
uint8_t *hal_memory_above(size_t guard, size_t size);
void hal_prepare_stacks(void); /* overflow.c */
#endif

/* Takes as long as a chip's generator would to give so many bytes, where one is modelled. */
#ifdef HAL_CHIP_GENERATOR
void hal_await_random(size_t length);
#else
#define hal_await_random(length) ((void)0)
#endif

/* These return 0, or an errno value. */
int hal_pin(unsigned core);
int hal_open_counter(const char *name);

/* How long the counter has been lent to someone else. A sample is good if this stood still. */
uint64_t hal_counter_absence(void);

/* The emulator observes only what runs between these two. Elsewhere they do nothing. */
void hal_span_begin(void);
void hal_span_end(void);

/* The operating system's access to the PMU, for counters.c. */
int hal_open_pmu(void);
uint64_t hal_read_pmu(void);

#if defined(__linux__) && !defined(__thumb__)
#define HAL_HAS_EVENTS
/* Has the counter "perf", when it is next opened, count this in place of cycles. */
void hal_choose_event(uint32_t type, uint64_t config);
#endif

#endif
