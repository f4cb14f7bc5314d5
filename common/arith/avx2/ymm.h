/* Loads and stores. None needs alignment. */
#ifndef KEMRIG_AVX2_YMM_H
#define KEMRIG_AVX2_YMM_H

#include <immintrin.h>
#include <stdint.h>

#include "compiler.h"

/* YMM_HIDE keeps a value from the optimiser. YMM_PIN also keeps its computation in its place among
 * the other pinned ones; without it compilers reassociate long sums, and then spill their terms. */
#if defined(__OPTIMIZE__) && defined(__AVX2__)
#define YMM_HIDE(x) __asm__("" : "+x"(x))
#define YMM_PIN(x) __asm__ volatile("" : "+x"(x))
#else
#define YMM_HIDE(x) (void)0
#define YMM_PIN(x) (void)0
#endif

INLINE __m128i xmm_load(const void *from)
{
    return _mm_loadu_si128(from);
}

INLINE __m256i ymm_load(const void *from)
{
    return _mm256_loadu_si256(from);
}

INLINE void ymm_store(void *to, __m256i x)
{
    _mm256_storeu_si256(to, x);
}

/* Sixteen bytes, in both halves. */
INLINE __m256i ymm_load_twice(const void *from)
{
    return _mm256_broadcastsi128_si256(xmm_load(from));
}

/* Four bytes, in every 32-bit lane. */
INLINE __m256i ymm_load_pair(const void *from)
{
    int32_t pair;
    __builtin_memcpy(&pair, from, sizeof pair);
    return _mm256_set1_epi32(pair);
}

#endif
