/* A bare board's vector table, start-up and faults. */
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
extern uint8_t link_runner_start[], link_runner_end[], link_stack_bottom[], link_ram_end[];

_Noreturn void on_reset(void)
{
    CPACR |= FPU_FULL_ACCESS;
    __asm__ volatile("dsb\n\tisb" : : : "memory");
    memcpy(link_data_start, link_data_image, (size_t)(link_data_end - link_data_start));
    memset(link_data_end, 0, (size_t)(link_bss_end - link_data_end));
    memset(link_runner_start, 0, (size_t)(link_runner_end - link_runner_start));
    close_stack_guards();
    hal_exit(main());
}

void hal_setup(enum clock_mode mode)
{
    (void)mode; /* every figure comes from the same clock */
    board_setup();
    send_notice("boot", 0, 0);
}

void end_job(const char *word, uint32_t first, uint32_t second)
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

/* The stack overflows into one of the guards of memory.c. */
__attribute__((used)) static void report_fault(const uint32_t *frame)
{
    enum { LONGEST_PUSH = 128 };
    if ((uintptr_t)frame < (uintptr_t)link_stack_bottom + LONGEST_PUSH)
        end_job("overflow", hal_get_stack_size(), 0);
    end_job("fault", CFSR, frame[STACKED_PC]);
}

/* The report takes over the stack of main(). */
__attribute__((naked)) static void on_fault(void)
{
    __asm__("mov r0, sp\n\tldr r1, =link_ram_end\n\tmov sp, r1\n\tb report_fault");
}

/* No peripheral's interrupt is ever taken, so the table ends with the core's exceptions. */
__attribute__((used, section(".vectors"))) static const struct {
    void *stack_top;
    void (*reset)(void), (*faults[13])(void), (*systick)(void);
} vectors = {link_ram_end, on_reset, {[0 ... 12] = on_fault}, on_systick};
