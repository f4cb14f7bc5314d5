/* A bare board's vector table, start-up, faults and memory. */
#include <string.h>

#include "board.h"
#include "hal/port.h"
#include "runtime.h"

#define AIRCR REGISTER(0xe000ed0c)
#define CFSR REGISTER(0xe000ed28)
#define CPACR REGISTER(0xe000ed88)
enum { SYSTEM_RESET = 0x05fa0004, FPU_FULL_ACCESS = 15 << 20, STACKED_PC = 6 };

/* From sections.ld. */
extern uint8_t link_data_image[], link_data_start[], link_data_end[], link_bss_end[];
extern uint8_t link_buffers_end[], link_stack_bottom[], link_stack_top[];

enum { RUNNER_STACK_BYTES = 4096 };

_Noreturn void on_reset(void)
{
    CPACR |= FPU_FULL_ACCESS;
    __asm__ volatile("dsb\n\tisb" : : : "memory");
    memcpy(link_data_start, link_data_image, (size_t)(link_data_end - link_data_start));
    memset(link_data_end, 0, (size_t)(link_bss_end - link_data_end));
    hal_exit(main());
}

void hal_setup(enum clock_mode mode)
{
    (void)mode; /* every figure comes from the same clock */
    board_setup();
    send_notice("boot", 0, 0);
}

/* Each job starts from a reset. */
static _Noreturn void end_job(const char *word, uint32_t first, uint32_t second)
{
    send_notice(word, first, second);
    AIRCR = SYSTEM_RESET;
    for (;;)
        __asm__ volatile("dsb");
}

void hal_exit(int status)
{
    end_job("exit", (uint32_t)status, 0);
}

/* The stack lies at the start of a RAM, so that it overflows into a bus fault. */
__attribute__((used)) static void report_fault(const uint32_t *frame)
{
    if ((uintptr_t)frame < (uintptr_t)link_stack_bottom)
        end_job("overflow", hal_get_stack_size(), 0);
    end_job("fault", CFSR, frame[STACKED_PC]);
}

/* The report gets a stack of its own, at the end of the buffers. */
__attribute__((naked)) static void on_fault(void)
{
    __asm__("mov r0, sp\n\tldr r1, =link_buffers_end\n\tmov sp, r1\n\tb report_fault");
}

/* No peripheral's interrupt is ever taken, so the table ends with the core's exceptions. */
__attribute__((used, section(".vectors"))) static const struct {
    void *stack_top;
    void (*reset)(void), (*faults[13])(void), (*systick)(void);
} vectors = {link_stack_top, on_reset, {[0 ... 12] = on_fault}, on_systick};

uint8_t *hal_spare_stack(void)
{
    return link_stack_bottom;
}

size_t hal_get_stack_size(void)
{
    return (size_t)(link_stack_top - link_stack_bottom) - RUNNER_STACK_BYTES;
}

uint8_t *hal_guarded_memory(size_t size)
{
    static size_t used;
    size_t room = (size_t)(link_buffers_end - link_bss_end), start = used + HAL_PAGE;
    used = start + size;
    if (used > room)
        end_job("full", used, room);
    return link_bss_end + start;
}
