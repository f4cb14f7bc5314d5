/* The STM32L4R5 (RM0432), with LPUART1 on PG7 and PG8, which lead to the ST-LINK's serial port.
 * Its flash needs a wait state above 20 MHz, so it runs from its 16 MHz oscillator. */
#include <stddef.h>

#include "stm32.h"

#define RCC_CR REGISTER(0x40021000)
#define RCC_CFGR REGISTER(0x40021008)
#define RCC_AHB2ENR REGISTER(0x4002104c)
#define RCC_APB1ENR1 REGISTER(0x40021058)
#define RCC_APB1ENR2 REGISTER(0x4002105c)
#define FLASH_ACR REGISTER(0x40022000)
#define PWR_CR2 REGISTER(0x40007004)
#define LPUART_CR1 REGISTER(0x40008000)
#define LPUART_CR3 REGISTER(0x40008008)
#define LPUART_BRR REGISTER(0x4000800c)
#define LPUART_ISR REGISTER(0x4000801c)
#define LPUART_RDR REGISTER(0x40008024)
#define LPUART_TDR REGISTER(0x40008028)

enum { CLOCK_HZ = 16000000, HSION = 1 << 8, HSIRDY = 1 << 10, SW_HSI = 1, SWS_HSI = 1 << 2 };
enum { GPIOG = 0x48001800, GPIOGEN_BIT = 6, PWREN_BIT = 28, IOSV = 1 << 9 };
enum { LPUART1EN_BIT = 0, AF_LPUART1 = 8, UART_UE = 1, UART_OVRDIS = 1 << 12 };

const struct counter *const board_counter = NULL;

static void start_clock(void)
{
    RCC_CR |= HSION;
    wait_for(&RCC_CR, HSIRDY);
    FLASH_ACR = FLASH_WITHOUT_WAITING;
    RCC_CFGR = SW_HSI;
    wait_for(&RCC_CFGR, SWS_HSI);
}

void board_setup(void)
{
    start_clock();
    enable_clock(&RCC_APB1ENR1, PWREN_BIT);
    PWR_CR2 |= IOSV; /* port G has a supply of its own */
    enable_clock(&RCC_AHB2ENR, GPIOGEN_BIT);
    enable_clock(&RCC_APB1ENR2, LPUART1EN_BIT);
    connect_pin(GPIOG, 7, AF_LPUART1);
    connect_pin(GPIOG, 8, AF_LPUART1);
    LPUART_BRR = (UINT64_C(256) * CLOCK_HZ + BAUD / 2) / BAUD;
    LPUART_CR3 = UART_OVRDIS; /* an overrun would stop reception; the checksum shows it instead */
    LPUART_CR1 = UART_UE | UART_TE | UART_RE;
}

uint8_t board_receive(void)
{
    wait_for(&LPUART_ISR, UART_RXNE);
    return (uint8_t)LPUART_RDR;
}

void board_send(uint8_t byte)
{
    LPUART_TDR = byte;
    wait_for(&LPUART_ISR, UART_TC);
}
