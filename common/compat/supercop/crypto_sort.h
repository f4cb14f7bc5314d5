/* crypto_sort_uint32.h and crypto_sort_int32.h. */
#ifndef KEMRIG_SUPERCOP_SORT_H
#define KEMRIG_SUPERCOP_SORT_H

#include <stddef.h>
#include <stdint.h>

void kemrig_sort_uint32(uint32_t *, size_t);

static inline void crypto_sort_uint32(void *words, long long count)
{
    kemrig_sort_uint32(words, (size_t)count);
}

static inline void kemrig_flip_signs(uint32_t *words, long long count)
{
    for (long long i = 0; i < count; i++)
        words[i] ^= UINT32_C(1) << 31;
}

static inline void crypto_sort_int32(void *words, long long count)
{
    kemrig_flip_signs(words, count);
    crypto_sort_uint32(words, count);
    kemrig_flip_signs(words, count);
}

#endif
