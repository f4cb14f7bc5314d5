/* The twin of neon/simd.h, which describes each function. */
#ifndef KEMRIG_AVX2_SIMD_H
#define KEMRIG_AVX2_SIMD_H

#include "avx2/ymm.h"

#define SIMD_BYTES 32
#define SIMD_LANES 16

typedef uint8_t simd_u8 __attribute__((vector_size(32)));
typedef int16_t simd_i16 __attribute__((vector_size(32)));
typedef uint16_t simd_u16 __attribute__((vector_size(32)));
typedef uint32_t simd_u32 __attribute__((vector_size(32)));

INLINE simd_u8 simd_load8(const void *from)
{
    return (simd_u8)ymm_load(from);
}

INLINE simd_u16 simd_load16(const uint16_t *from)
{
    return (simd_u16)ymm_load(from);
}

INLINE void simd_store8(void *to, simd_u8 x)
{
    ymm_store(to, (__m256i)x);
}

INLINE void simd_store16(uint16_t *to, simd_u16 x)
{
    ymm_store(to, (__m256i)x);
}

INLINE simd_u8 simd_load_halves(const void *from, int stride)
{
    __m128i upper = xmm_load((const uint8_t *)from + stride);
    return (simd_u8)_mm256_inserti128_si256(_mm256_castsi128_si256(xmm_load(from)), upper, 1);
}

INLINE simd_u8 simd_lookup(simd_u8 table, simd_u8 index)
{
    return (simd_u8)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
}

INLINE simd_u16 simd_reverse(simd_u16 x)
{
    static const uint8_t order[16] = {14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1};
    __m256i halves = _mm256_shuffle_epi8((__m256i)x, ymm_load_twice(order));
    return (simd_u16)_mm256_permute4x64_epi64(halves, 0x4e);
}

INLINE simd_u8 simd_narrow(simd_i16 a, simd_i16 b)
{
    return (simd_u8)_mm256_permute4x64_epi64(_mm256_packs_epi16((__m256i)a, (__m256i)b), 0xd8);
}

INLINE simd_i16 simd_narrow32(simd_u32 a, simd_u32 b)
{
    return (simd_i16)_mm256_permute4x64_epi64(_mm256_packs_epi32((__m256i)a, (__m256i)b), 0xd8);
}

INLINE simd_i16 simd_load_widened(const int8_t *from)
{
    return (simd_i16)_mm256_cvtepi8_epi16(xmm_load(from));
}

INLINE simd_i16 simd_scale(simd_i16 a, int16_t c)
{
    return (simd_i16)_mm256_mulhrs_epi16((__m256i)a, _mm256_set1_epi16(c));
}

#endif
