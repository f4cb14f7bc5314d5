/* Arm's MPS2 with the AN386 image, as QEMU has it: a CMSDK UART and timer at 25 MHz. */
#include "board.h"

#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CTRL REGISTER(0x40004008)
#define UART_INTCLEAR REGISTER(0x4000400c)
#define UART_BAUDDIV REGISTER(0x40004010)
#define TIMER_CTRL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define NVIC_ISER REGISTER(0xe000e100)
#define NVIC_ICER REGISTER(0xe000e180)
#define NVIC_ICPR REGISTER(0xe000e280)

enum { CLOCK_HZ = 25000000, TX_FULL = 1, RX_FULL = 2, TX_ENABLE = 1, RX_ENABLE = 2 };
enum { RX_INTERRUPT_ENABLE = 8, RX_INTERRUPT = 2, UART_RX_IRQ = 1 << 0 };

/* QEMU takes a thread switch for each byte that its UART receives. So it may put the frames in the
 * PSRAM instead, after a mark. */
enum { PSRAM = 0x21000000, PRELOADED = 0x626f6a6b /* "kjob" */ };

void board_setup(void)
{
    UART_BAUDDIV = CLOCK_HZ / BAUD;
    UART_CTRL = TX_ENABLE | RX_ENABLE | RX_INTERRUPT_ENABLE;
    (void)UART_DATA; /* only a read has QEMU start to look for input */
}

/* A pending interrupt ends WFI even while it is masked, so it needs no handler. */
static void sleep_until_received(void)
{
    __asm__ volatile("cpsid i" : : : "memory");
    NVIC_ISER = UART_RX_IRQ;
    while (!(UART_STATE & RX_FULL))
        __asm__ volatile("wfi");
    NVIC_ICER = UART_RX_IRQ;
    UART_INTCLEAR = RX_INTERRUPT;
    NVIC_ICPR = UART_RX_IRQ;
    __asm__ volatile("cpsie i" : : : "memory");
}

uint8_t board_receive(void)
{
    static const uint8_t *preloaded = (const uint8_t *)PSRAM + 4;
    if (REGISTER(PSRAM) == PRELOADED)
        return *preloaded++;
    sleep_until_received();
    return (uint8_t)UART_DATA;
}

void board_send(uint8_t byte)
{
    UART_DATA = byte;
    while (UART_STATE & TX_FULL)
        ;
}

/* Under QEMU's -icount shift=7 an instruction takes 128 ns, so a 40 ns tick is 5/16 of one. */
enum { SIXTEENTHS = 5, TRIAL_PASSES = 100000, TRIAL_SLACK = 16 };

static uint32_t read_timer(void)
{
    return ~TIMER_VALUE;
}

/* Fails unless the timer gets the length of a known loop right. */
static bool start_timer(void)
{
    TIMER_VALUE = TIMER_RELOAD = UINT32_MAX;
    TIMER_CTRL = 1;
    uint32_t passes = TRIAL_PASSES, start = read_timer();
    __asm__ volatile("1: subs %0, #1\n\tbne 1b" : "+r"(passes) : : "cc", "memory");
    return (read_timer() - start) * SIXTEENTHS / 16 - 2 * TRIAL_PASSES < TRIAL_SLACK;
}

const struct counter *const board_counter =
    &(const struct counter){"icount", start_timer, read_timer, SIXTEENTHS};
