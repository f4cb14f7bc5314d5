/* <string.h> for a Cortex-M4 runner. Copies and fills are part of what is timed, so they take about
 * as long as newlib's do. */
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

/* Volatile keeps the accesses single: LDRD and LDM fault on an unaligned address. */
typedef volatile uint32_t word __attribute__((aligned(1), may_alias));

/* Copies upwards, which memmove relies on. Most copies are short, and pqm4's code makes thousands.
 * GCC's prologue alone would make those take half as long again as newlib's, so this is assembly.
 * After the blocks of 64, each shift moves two bits of the length into the flags C and N. */
#define WORDS(count) ".rept " #count "\n ldr r3, [r1], #4\n str r3, [r12], #4\n .endr\n"
#define UNUSED __attribute__((unused))

__attribute__((naked)) void *memcpy(UNUSED void *to, UNUSED const void *from, UNUSED size_t length)
{
    /* clang-format off */
    __asm__("   mov r12, r0\n"
            "   subs r2, #64\n"
            "   blo 2f\n"
            "   .balign 4\n"
            "1:" WORDS(16)
            "   subs r2, #64\n"
            "   bhs 1b\n"
            "2: lsls r2, #27\n"
            "   bcc 3f\n" WORDS(8)
            "3: bpl 4f\n" WORDS(4)
            "4: lsls r2, #2\n"
            "   bcc 5f\n" WORDS(2)
            "5: bpl 6f\n" WORDS(1)
            "6: lsls r2, #2\n"
            "   bcc 7f\n"
            "   ldrh r3, [r1], #2\n"
            "   strh r3, [r12], #2\n"
            "7: bpl 8f\n"
            "   ldrb r3, [r1]\n"
            "   strb r3, [r12]\n"
            "8: bx lr\n");
    /* clang-format on */
}

void *memmove(void *destination, const void *source, size_t length)
{
    uint8_t *to = destination;
    const uint8_t *from = source;
    if ((uintptr_t)to - (uintptr_t)from >= length)
        return memcpy(to, from, length);
    for (; length >= 4; length -= 4)
        *(word *)(to + length - 4) = *(const word *)(from + length - 4);
    while (length-- > 0)
        to[length] = from[length];
    return destination;
}

void *memset(void *destination, int value, size_t length)
{
    uint8_t *to = destination;
    uint32_t fill = (uint8_t)value * UINT32_C(0x01010101);
    for (; length > 0 && (uintptr_t)to % 4 != 0; length--)
        *to++ = (uint8_t)value;
    ROLLED
    for (; length >= 16; length -= 16, to += 16) {
        UNROLL
        for (int i = 0; i < 4; i++)
            ((word *)to)[i] = fill;
    }
    ROLLED
    for (; length >= 4; length -= 4, to += 4)
        *(word *)to = fill;
    while (length-- > 0)
        *to++ = (uint8_t)value;
    return destination;
}
