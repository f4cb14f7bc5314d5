/* What the STM32F4 and STM32L4 have in common. */
#ifndef KEMRIG_HAL_M4_STM32_H
#define KEMRIG_HAL_M4_STM32_H

#include "board.h"

/* FLASH_ACR: no wait states, with prefetch and both caches, as pqm4 has it. */
enum { FLASH_WITHOUT_WAITING = 1 << 8 | 1 << 9 | 1 << 10 };

/* A UART's status and control. */
enum { UART_RXNE = 1 << 5, UART_TC = 1 << 6, UART_RE = 1 << 2, UART_TE = 1 << 3 };

static inline void set_field(volatile uint32_t *target, int index, int width, uint32_t value)
{
    *target = (*target & ~(((1u << width) - 1) << index * width)) | value << index * width;
}

/* Reading the bit back gives the peripheral the cycles that it needs before its first access. */
static inline void enable_clock(volatile uint32_t *enable, int bit)
{
    *enable |= 1u << bit;
    wait_for(enable, 1u << bit);
}

/* Gives a pin to a peripheral, pulled up as an idle line is. */
static inline void connect_pin(uintptr_t port, int pin, uint32_t function)
{
    enum { MODER = 0x00, PUPDR = 0x0c, AFR = 0x20, ALTERNATE = 2, PULL_UP = 1 };
    set_field(&REGISTER(port + AFR) + pin / 8, pin % 8, 4, function);
    set_field(&REGISTER(port + PUPDR), pin, 2, PULL_UP);
    set_field(&REGISTER(port + MODER), pin, 2, ALTERNATE);
}

#endif
