/* Single calls, and what they did besides their results. */
#include "runner.h"

#if defined(__aarch64__)
enum { SAVED_REGISTERS = 19 }; /* x19 to x29, then d8 to d15 */
#elif defined(__x86_64__)
enum { SAVED_REGISTERS = 6 }; /* rbx, rbp, r12 to r15 */
#elif defined(__thumb__)
enum { SAVED_REGISTERS = 24 }; /* r4 to r11, then s16 to s31 */
#else
#error "the runner supports AArch64, x86-64 and the Cortex-M4"
#endif

/* trampoline.S knows this layout. */
struct watched_call {
    struct call call;
    uint8_t *stack_top;
    uintptr_t registers[SAVED_REGISTERS];
};

/* Makes the call on stack_top with the callee-saved registers set, then stores them back. */
int kemrig_trampoline(struct watched_call *watched);

static uintptr_t register_pattern(int index)
{
    return (uintptr_t)(UINT64_C(0x9e3779b97f4a7c15) * (uint64_t)(index + 1));
}

static void record_call(int status)
{
    mark_public(&status, sizeof status);
    record_begin("call");
    record_number("status", status);
    record_number("overrun", (int64_t)overrun_buffers());
    record_draws();
    record_tape();
    record_heap();
}

/* call SYMBOL COUNT INDEX...: on the ordinary stack, as sanitizers and memcheck need. */
void command_call(void)
{
    struct call c = read_call();
    random_prepare();
    void **a = c.arguments;
    heap_begin();
    hal_span_begin();
    int status = c.function(a[0], a[1], a[2], a[3], a[4]);
    hal_span_end();
    record_call(status);
    record_end();
}

/* watch SYMBOL COUNT INDEX...: on a stack of its own, with known callee-saved registers. */
void command_watch(void)
{
    struct watched_call watched = {.call = read_call()};
    watched.stack_top = watched_stack_top();
    for (int i = 0; i < SAVED_REGISTERS; i++)
        watched.registers[i] = register_pattern(i);
    random_prepare();
    heap_begin();

    capture_prepare(&watched.call);
    hal_span_begin();
    int status = kemrig_trampoline(&watched);
    hal_span_end();

    int64_t clobbered = 0;
    for (int i = 0; i < SAVED_REGISTERS; i++)
        clobbered |= (int64_t)(watched.registers[i] != register_pattern(i)) << i;
    record_call(status);
    record_number("clobbered", clobbered);
    record_stack_depth();
    record_end();
}
