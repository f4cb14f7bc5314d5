/* The STM32F407 (RM0090) at 24 MHz, with USART2 sending on PA2 and receiving on PA3. */
#include <stddef.h>

#include "stm32.h"

#define RCC_CR REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR REGISTER(0x40023808)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_APB1ENR REGISTER(0x40023840)
#define FLASH_ACR REGISTER(0x40023c00)
#define USART_SR REGISTER(0x40004400)
#define USART_DR REGISTER(0x40004404)
#define USART_BRR REGISTER(0x40004408)
#define USART_CR1 REGISTER(0x4000440c)

enum { HSEON = 1 << 16, HSERDY = 1 << 17, PLLON = 1 << 24, PLLRDY = 1 << 25 };
enum { SW_PLL = 2, SWS_PLL = 2 << 2, PLLSRC_HSE = 1 << 22, PLL_FIELDS = 0x0f437fff };
enum { GPIOA = 0x40020000, GPIOAEN_BIT = 0, USART2EN_BIT = 17, AF_USART2 = 7, UART_UE = 1 << 13 };

enum { CRYSTAL_HZ = 8000000, PLL_M = 4, PLL_N = 96, PLL_P = 8, PLL_Q = 4 };
enum { CLOCK_HZ = CRYSTAL_HZ / PLL_M * PLL_N / PLL_P };
_Static_assert(CLOCK_HZ == 24000000, "flash needs no wait states up to 30 MHz");

const struct counter *const board_counter = NULL;

/* The buses stay undivided. */
static void start_clock(void)
{
    RCC_CR |= HSEON;
    wait_for(&RCC_CR, HSERDY);
    RCC_PLLCFGR = (RCC_PLLCFGR & ~PLL_FIELDS) | PLLSRC_HSE | PLL_M | PLL_N << 6 |
                  (PLL_P / 2 - 1) << 16 | PLL_Q << 24;
    RCC_CR |= PLLON;
    wait_for(&RCC_CR, PLLRDY);
    FLASH_ACR = FLASH_WITHOUT_WAITING;
    RCC_CFGR = SW_PLL;
    wait_for(&RCC_CFGR, SWS_PLL);
}

void board_setup(void)
{
    start_clock();
    enable_clock(&RCC_AHB1ENR, GPIOAEN_BIT);
    enable_clock(&RCC_APB1ENR, USART2EN_BIT);
    connect_pin(GPIOA, 2, AF_USART2);
    connect_pin(GPIOA, 3, AF_USART2);
    USART_BRR = (CLOCK_HZ + BAUD / 2) / BAUD;
    USART_CR1 = UART_UE | UART_TE | UART_RE;
}

/* Reading the status and then the data also clears an overrun. */
uint8_t board_receive(void)
{
    wait_for(&USART_SR, UART_RXNE);
    return (uint8_t)USART_DR;
}

/* Reading the status and then writing the data clears TC. */
void board_send(uint8_t byte)
{
    wait_for(&USART_SR, UART_TC);
    USART_DR = byte;
    wait_for(&USART_SR, UART_TC);
}
