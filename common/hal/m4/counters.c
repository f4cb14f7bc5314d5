/* Widens a 32-bit counter. SysTick interrupts a long call, to read it before it has gone round. */
#include <errno.h>
#include <string.h>

#include "board.h"
#include "hal/port.h"

#define DEMCR REGISTER(0xe000edfc)
#define DWT_CTRL REGISTER(0xe0001000)
#define DWT_CYCCNT REGISTER(0xe0001004)
#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)
#define SYST_CVR REGISTER(0xe000e018)
enum { TRCENA = 1 << 24, CYCCNTENA = 1, SYSTICK_ENABLE = 1, SYSTICK_INTERRUPT = 2 };

static bool start_dwt(void)
{
    DEMCR |= TRCENA;
    DWT_CTRL |= CYCCNTENA;
    return true;
}

static uint32_t read_dwt(void)
{
    return DWT_CYCCNT;
}

static const struct counter dwt = {"dwt", start_dwt, read_dwt, 16}, *chosen = &dwt;
static uint32_t last_reading;
static uint64_t total;

uint64_t hal_get_time(void)
{
    __asm__ volatile("cpsid i" : : : "memory");
    uint32_t reading = chosen->read();
    uint64_t now = total += ((uint64_t)(reading - last_reading) * chosen->sixteenths + 8) / 16;
    last_reading = reading;
    __asm__ volatile("cpsie i" : : : "memory");
    return now;
}

void on_systick(void)
{
    hal_get_time();
}

/* SysTick runs from its slow clock, which on an STM32 makes one period 2^27 cycles. */
int hal_open_counter(const char *name)
{
    chosen = board_counter && strcmp(name, board_counter->name) == 0 ? board_counter : &dwt;
    if (strcmp(name, chosen->name) != 0 || !chosen->start())
        return ENOENT;
    last_reading = chosen->read();
    SYST_RVR = 0xffffff;
    SYST_CVR = 0;
    SYST_CSR = SYSTICK_ENABLE | SYSTICK_INTERRUPT;
    return 0;
}

/* Starts the period afresh, so that a shorter call is never interrupted. */
void hal_span_begin(void)
{
    SYST_CVR = 0;
}

void hal_span_end(void)
{
}
