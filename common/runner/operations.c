/* The only part of the runner that knows the variant. Make defines BUILD_ID, KERNELS and
 * PRIMITIVE_HEADER. */
#include "runner.h"

/* The primitive's header in primitives/: it gives PRIMITIVE_OPERATIONS and record_sizes(). */
#include PRIMITIVE_HEADER

/* Timing this gives the counter's own overhead. */
static void run_nothing(void)
{
}

/* A fixed workload, whose time shows the machine's pace. Its independent chains keep the integer
 * units and the cache busy, so that a sibling thread slows it as a slower clock does. Stored runs
 * are compared by it: never change it. It is aligned so that no variant can move it. */
__attribute__((aligned(64))) static void run_yardstick(void)
{
    volatile uint32_t table[64];
    uint32_t a = 1, b = 2, c = 3, d = 4;
    for (uint32_t i = 0; i < 64; i++)
        table[i] = i;
    for (uint32_t i = 0; i < 1024; i++) {
        a = (a << 5 | a >> 27) + table[i % 64];
        b = (b << 7 | b >> 25) ^ table[(i + 16) % 64];
        c = (c << 11 | c >> 21) + table[(i + 32) % 64];
        d = d * 5 + table[(i + 48) % 64];
    }
    table[0] = a ^ b ^ c ^ d;
}

/* Kernels take only pointers and integers, so one calling sequence serves them all. Each is
 * declared under another name, since api.h may have declared it properly. */
#define QUOTED(text) #text
#define LABEL(prefix, symbol) QUOTED(prefix) #symbol
#define KERNEL(symbol) void kernel_##symbol(void) __asm__(LABEL(__USER_LABEL_PREFIX__, symbol));
KERNELS
#undef KERNEL

#define KERNEL(symbol) {#symbol, kernel_##symbol},
const struct operation runner_operations[] = {
    PRIMITIVE_OPERATIONS,
    {"nothing", run_nothing},
    {"yardstick", run_yardstick},
    KERNELS{NULL, NULL},
};

/* Not a literal, which the linker would sort among the others: builds that differ in nothing else
 * must be laid out alike, for `kemrig compare` to see that. */
static const char build_id[] = BUILD_ID;

void runner_hello(void)
{
#ifdef RUNNER_START /* a library's initialisation, which no figure includes */
    void RUNNER_START(void);
    RUNNER_START();
#endif
    record_begin("hello");
    record_number("protocol", 1);
    record_text("build", build_id);
    record_sizes();
    record_end();
}
