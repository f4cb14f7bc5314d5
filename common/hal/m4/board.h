/* What each board's file provides, and the registers that all share. */
#ifndef KEMRIG_HAL_M4_BOARD_H
#define KEMRIG_HAL_M4_BOARD_H

#include <stdbool.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

static inline void wait_for(volatile uint32_t *status, uint32_t bits)
{
    while ((*status & bits) != bits)
        ;
}

enum { BAUD = 115200 }; /* 8 data bits, no parity, 1 stop bit */

/* Starts the UART, and a clock at which flash has no wait states. */
void board_setup(void);
uint8_t board_receive(void);
/* Returns once the UART has no more need of the processor, so a reset may follow. */
void board_send(uint8_t byte);

/* 32 bits that count upwards and wrap. A tick is worth sixteenths / 16 of the counter's unit. */
struct counter {
    const char *name;
    bool (*start)(void);
    uint32_t (*read)(void);
    uint32_t sixteenths;
};
extern const struct counter *const board_counter; /* besides the core's own; may be null */

/* startup.c: sends a notice and resets the board, so that each job starts afresh. */
_Noreturn void end_job(const char *word, uint32_t first, uint32_t second);

/* memory.c */
void close_stack_guards(void);

/* counters.c */
void on_systick(void);

/* serial.c: a line for kemrig's end of the link, which is "#", a word and two numbers. */
void send_notice(const char *word, uint32_t first, uint32_t second);

#endif
