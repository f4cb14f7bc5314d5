/* The only part of the runner that knows the variant. Make defines BUILD_ID, KERNELS and
 * PRIMITIVE_HEADER. */
#include "runner.h"

/* The primitive's header in primitives/: it gives PRIMITIVE_OPERATIONS and record_sizes(). */
#include PRIMITIVE_HEADER

/* Timing this gives the counter's own overhead. */
static void run_nothing(void)
{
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
    KERNELS{NULL, NULL},
};

void runner_hello(void)
{
#ifdef RUNNER_START /* a library's initialisation, which no figure includes */
    void RUNNER_START(void);
    RUNNER_START();
#endif
    record_begin("hello");
    record_number("protocol", 1);
    record_text("build", BUILD_ID);
    record_sizes();
    record_end();
}
