/* <string.h> for a Cortex-M4 runner. Copies and fills are part of what is timed, so they move words
 * in unrolled loops, as newlib's do. */
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

/* Volatile keeps the accesses single: LDRD and LDM fault on an unaligned address. */
typedef volatile uint32_t word __attribute__((aligned(1), may_alias));

INLINE void copy_words(uint8_t *to, const uint8_t *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        ((word *)to)[i] = ((const word *)from)[i];
}

/* Copies upwards, which memmove relies on. */
void *memcpy(void *destination, const void *source, size_t length)
{
    uint8_t *to = destination;
    const uint8_t *from = source;
    ROLLED
    for (; length >= 64; length -= 64, to += 64, from += 64)
        copy_words(to, from, 16);
    ROLLED
    for (; length >= 16; length -= 16, to += 16, from += 16)
        copy_words(to, from, 4);
    ROLLED
    for (; length >= 4; length -= 4, to += 4, from += 4)
        copy_words(to, from, 1);
    while (length-- > 0)
        *to++ = *from++;
    return destination;
}

void *memmove(void *destination, const void *source, size_t length)
{
    uint8_t *to = destination;
    const uint8_t *from = source;
    if ((uintptr_t)to - (uintptr_t)from >= length)
        return memcpy(to, from, length);
    for (; length >= 4; length -= 4)
        copy_words(to + length - 4, from + length - 4, 1);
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
