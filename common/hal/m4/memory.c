/* A bare board's RAM, in pqm4's order, where the buffers are main()'s variables. From the top down:
 *
 *     the stack of main(), and of the command that makes a buffer
 *     the buffers
 *     the stack of every other command, on which timed calls run
 *     the stack of watched calls, which is the far end of that one
 *     a guard, which the MPU closes
 *     the data
 */
#include "board.h"
#include "hal/port.h"

#define MPU_CTRL REGISTER(0xe000ed94)
#define MPU_RBAR REGISTER(0xe000ed9c)
#define MPU_RASR REGISTER(0xe000eda0)
enum { MPU_ENABLE = 1, OPEN_ELSEWHERE = 4, CHOOSE_REGION = 16 };
enum { REGION_ENABLE = 1, NO_ACCESS = 1 << 28, RAM_START = 0x20000000 };

/* From sections.ld. */
extern uint8_t link_guard[], link_stack_bottom[], link_ram_end[];

enum { MAIN_STACK_BYTES = 1024, COMMAND_STACK_BYTES = 3072 };

static size_t buffer_bytes;

/* start is a multiple of the size. */
static void close_region(uint32_t region, uintptr_t start, uint32_t log2_size)
{
    MPU_RBAR = start | CHOOSE_REGION | region;
    MPU_RASR = NO_ACCESS | (log2_size - 1) << 1 | REGION_ENABLE;
}

/* The second guard is for a frame that steps over the first and the data. What lies below the RAM
 * may ignore a write. */
void close_stack_guards(void)
{
    close_region(0, (uintptr_t)link_guard, 10);
    close_region(1, RAM_START - (1 << 27), 27);
    MPU_CTRL = MPU_ENABLE | OPEN_ELSEWHERE;
    __asm__ volatile("dsb\n\tisb" : : : "memory");
}

static uintptr_t buffers_bottom(void)
{
    return (uintptr_t)link_ram_end - MAIN_STACK_BYTES - HAL_PAGE - buffer_bytes;
}

/* The buffers may take half of what the data leaves. */
uint8_t *hal_guarded_memory(size_t size)
{
    size_t room = ((uintptr_t)link_ram_end - (uintptr_t)link_stack_bottom) / 2;
    buffer_bytes += size + HAL_PAGE;
    if (buffer_bytes > room)
        end_job("full", buffer_bytes, room);
    return (uint8_t *)(buffers_bottom() + HAL_PAGE);
}

void hal_run_below_buffers(void (*command)(void))
{
    uint8_t stepped_over[(uintptr_t)__builtin_frame_address(0) - buffers_bottom()];
    __asm__ volatile("" : : "r"(stepped_over) : "memory");
    command();
    __asm__ volatile("" : : "r"(stepped_over) : "memory");
}

uint8_t *hal_spare_stack(void)
{
    return link_stack_bottom;
}

size_t hal_get_stack_size(void)
{
    return buffers_bottom() - COMMAND_STACK_BYTES - (uintptr_t)link_stack_bottom;
}
