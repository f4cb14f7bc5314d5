/* The stacks on Linux and macOS, and a name for their overflow. The emulator refuses the calls
 * about signals and limits, and names an overflow itself. */
#include <signal.h>
#include <sys/resource.h>
#ifdef __APPLE__
#include <sys/ucontext.h>
#endif

#include "port.h"

/* Timed calls use the process's own stack, which also holds the environment and the runner. */
enum { ORDINARY_STACK_BYTES = SPARE_STACK_BYTES + (1 << 20) };
enum { BELOW_STACK_POINTER = 4096 }; /* how far a push or a red zone reaches */

static uintptr_t ordinary_top, spare_bottom;
static struct sigaction earlier_segv, earlier_bus;

size_t hal_get_stack_size(void)
{
    return SPARE_STACK_BYTES;
}

uint8_t *hal_spare_stack(void)
{
    if (!spare_bottom)
        spare_bottom = (uintptr_t)hal_memory_above(STACK_GUARD_BYTES, SPARE_STACK_BYTES);
    return (uint8_t *)spare_bottom;
}

static uintptr_t stack_pointer(const ucontext_t *context)
{
#if defined(__APPLE__) && defined(__aarch64__)
    return context->uc_mcontext->__ss.__sp;
#elif defined(__APPLE__)
    return context->uc_mcontext->__ss.__rsp;
#elif defined(__aarch64__)
    return context->uc_mcontext.sp;
#else
    enum { RSP = 15 };
    return (uintptr_t)context->uc_mcontext.gregs[RSP];
#endif
}

/* It goes by the stack pointer, since a large frame may reach beyond any guard. */
static bool is_overflow(uintptr_t address, uintptr_t pointer)
{
    uintptr_t lowest = pointer - BELOW_STACK_POINTER;
    bool has_room = ordinary_top - lowest < STACK_LIMIT ||
                    (spare_bottom && lowest - spare_bottom < SPARE_STACK_BYTES);
    return !has_room && address >= lowest;
}

static void on_fault(int number, siginfo_t *fault, void *context)
{
    if (fault->si_code == SI_USER || fault->si_code < 0) /* it was sent, and will not recur */
        hal_exit(128 + number);
    if (is_overflow((uintptr_t)fault->si_addr, stack_pointer(context))) {
        hal_send_str("\n" STACK_OVERFLOW);
        hal_exit(1);
    }
    /* The instruction faults again, for a sanitizer to explain or the system to end. */
    sigaction(number, number == SIGSEGV ? &earlier_segv : &earlier_bus, NULL);
}

void hal_prepare_stacks(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < ORDINARY_STACK_BYTES) {
        limit.rlim_cur = ORDINARY_STACK_BYTES;
        if (limit.rlim_cur > limit.rlim_max)
            limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_STACK, &limit);
    }
    ordinary_top = (uintptr_t)__builtin_frame_address(0) + BELOW_STACK_POINTER;

    static _Alignas(16) uint8_t handler_stack[128 << 10];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
}
