/* <string.h> for a static runner. Copies and fills are part of what is timed, so they move whole
 * vectors, as a system's C library does. */
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

typedef uint8_t vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t word __attribute__((aligned(1), may_alias));

#define AT(type, address) (*(type *)(address))

/* Reads everything before it writes, so the two may overlap. length <= 32. */
INLINE void move_short(uint8_t *to, const uint8_t *from, size_t length)
{
    if (length >= 16) {
        vector first = AT(const vector, from), last = AT(const vector, from + length - 16);
        AT(vector, to) = first;
        AT(vector, to + length - 16) = last;
    } else if (length >= 4) {
        size_t step = (length & 8) >> 1, end = length - 4;
        word a = AT(const word, from), b = AT(const word, from + step);
        word c = AT(const word, from + end - step), d = AT(const word, from + end);
        AT(word, to) = a;
        AT(word, to + step) = b;
        AT(word, to + end - step) = c;
        AT(word, to + end) = d;
    } else if (length > 0) {
        uint8_t a = from[0], b = from[length >> 1], c = from[length - 1];
        to[0] = a;
        to[length >> 1] = b;
        to[length - 1] = c;
    }
}

void *memmove(void *destination, const void *source, size_t length)
{
    uint8_t *to = destination;
    const uint8_t *from = source;
    if ((uintptr_t)to - (uintptr_t)from >= length)
        for (; length > 32; length -= 32, to += 32, from += 32)
            move_short(to, from, 32);
    else
        for (; length > 32; length -= 32)
            move_short(to + length - 32, from + length - 32, 32);
    move_short(to, from, length);
    return destination;
}

void *memcpy(void *destination, const void *source, size_t length)
    __attribute__((alias("memmove")));

void *memset(void *destination, int value, size_t length)
{
    uint8_t *to = destination, *end = to + length;
    vector fill = (vector){0} + (uint8_t)value;
    if (length < 16) {
        const vector pattern[1] = {fill};
        move_short(to, (const uint8_t *)pattern, length);
        return destination;
    }
    AT(vector, to) = fill;
    for (to += 16 - ((uintptr_t)to & 15); end - to > 32; to += 32)
        AT(vector, to) = AT(vector, to + 16) = fill;
    if (end - to > 16)
        AT(vector, to) = fill;
    AT(vector, end - 16) = fill;
    return destination;
}
