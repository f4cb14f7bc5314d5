/* What the checks need in order to see what an operation leaves behind. */
#include "runner.h"
#include "wipe.h"

bool kemrig_wipes_stack = true; /* wipe.h consults it */

/* wipe 0|1: whether our variants' operations end with their wipe. */
void command_wipe(void)
{
    kemrig_wipes_stack = wire_number() != 0;
}

#if defined(__x86_64__)
enum { REGISTER_BYTES = 9 * 8 + 8 * 8 + 32 * 64 };
#elif defined(__aarch64__)
enum { REGISTER_BYTES = 19 * 8 + 32 * 16 };
#else
enum { REGISTER_BYTES = 6 * 4 + 16 * 4 };
#endif

/* capture.S knows this layout, and checks/wipe.py the order of the registers. */
__attribute__((used)) struct {
    operation_function function;
    uintptr_t vector_bytes; /* on x86-64 */
    uint8_t registers[REGISTER_BYTES];
} kemrig_captured;

/* Calls the function, with up to four arguments, then stores every caller-saved register. */
int kemrig_capture(void *, void *, void *, void *, void *);

static bool capturing;

/* capture: applies to the next watched call. It asks the processor for itself, so that a register
 * which the wipe overlooks is still seen. */
void command_capture(void)
{
#if defined(__x86_64__)
    unsigned a, b, c, d, enabled = 0;
    __cpuid(1, a, b, c, d);
    if (c & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(enabled) : "c"(0) : "rdx");
    kemrig_captured.vector_bytes = (enabled & XCR0_AVX) == XCR0_AVX ? 32 : 16;
    __cpuid_count(7, 0, a, b, c, d);
    if ((enabled & XCR0_AVX512) == XCR0_AVX512 && b & bit_AVX512BW)
        kemrig_captured.vector_bytes = 64;
#endif
    capturing = true;
}

void capture_prepare(struct call *call)
{
    unbind_if_asked();
    if (capturing) {
        capturing = false;
        kemrig_captured.function = call->function;
        call->function = kemrig_capture;
        clear_registers(); /* the runner has handled the secrets too */
    }
}

/* registers: as the last captured call left them. */
void command_registers(void)
{
    record_begin("bytes");
    record_bytes("hex", kemrig_captured.registers, sizeof kemrig_captured.registers);
    record_end();
}
