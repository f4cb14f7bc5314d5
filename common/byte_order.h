/* Words as the specifications store them. Each function converts either way, and costs nothing on a
 * machine that has that order. */
#ifndef KEMRIG_BYTE_ORDER_H
#define KEMRIG_BYTE_ORDER_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

#if !defined(__BYTE_ORDER__) || \
    (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ && __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__)
#error "the compiler's __BYTE_ORDER__ must be little-endian or big-endian, as GCC's and Clang's is"
#endif

enum { MACHINE_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

INLINE uint32_t big_endian32(uint32_t word)
{
    return MACHINE_IS_BIG_ENDIAN ? word : __builtin_bswap32(word);
}

INLINE uint64_t big_endian64(uint64_t word)
{
    return MACHINE_IS_BIG_ENDIAN ? word : __builtin_bswap64(word);
}

INLINE void little_endian_words32(uint32_t *words, size_t count)
{
    if (MACHINE_IS_BIG_ENDIAN)
        for (size_t i = 0; i < count; i++)
            words[i] = __builtin_bswap32(words[i]);
}

INLINE void little_endian_words64(uint64_t *words, size_t count)
{
    if (MACHINE_IS_BIG_ENDIAN)
        for (size_t i = 0; i < count; i++)
            words[i] = __builtin_bswap64(words[i]);
}

#endif
