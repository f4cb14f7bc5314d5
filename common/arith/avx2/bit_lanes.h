/* Between sixteen lanes and sixteen d-bit fields, which fill 2d bytes. d is a constant, at most 13.
 */
#ifndef KEMRIG_AVX2_BIT_LANES_H
#define KEMRIG_AVX2_BIT_LANES_H

#include "avx2/simd.h"
#include "bit_lanes_tables.h"

/* The fields at the start of d + 16 readable bytes. Multiplication stands in for a shift that
 * differs from lane to lane. */
INLINE simd_i16 unpack_lanes(const uint8_t *bytes, unsigned d)
{
#define RAISE(i) (uint16_t)(256 >> (d * (i) & 7))
#define RAISE_EIGHT RAISE(0), RAISE(1), RAISE(2), RAISE(3), RAISE(4), RAISE(5), RAISE(6), RAISE(7)
    simd_u16 raise = {RAISE_EIGHT, RAISE_EIGHT};
#undef RAISE_EIGHT
#undef RAISE
    simd_u8 in = simd_load_halves(bytes, (int)d), index = simd_load_halves(unpack_bytes[d - 1], 0);
    simd_u16 first = (simd_u16)simd_lookup(in, index), next = (simd_u16)simd_lookup(in, index + 1);
    return (simd_i16)((first * raise >> 8 | next * raise) & (uint16_t)((1u << d) - 1));
}

/* The low d bits of each lane, at the start of d + 16 writable bytes. */
INLINE void pack_lanes(uint8_t *bytes, simd_i16 values, unsigned d)
{
    __m256i fields = (__m256i)(values & (int16_t)((1 << d) - 1));
    __m256i twos = _mm256_madd_epi16(fields, _mm256_set1_epi32(1 | 1 << (16 + d)));
    __m256i fours = _mm256_or_si256(_mm256_blend_epi32(twos, _mm256_setzero_si256(), 0xaa),
                                    _mm256_slli_epi64(_mm256_srli_epi64(twos, 32), 2 * (int)d));
    __m256i packed = _mm256_shuffle_epi8(fours, ymm_load_twice(pack_bytes[d - 1][0]));
    if (d & 1) /* the last four fields of each half start in the middle of a byte */
        packed = _mm256_or_si256(packed, _mm256_shuffle_epi8(_mm256_slli_epi64(fours, 4),
                                                             ymm_load_twice(pack_bytes[d - 1][1])));
    _mm_storeu_si128((void *)bytes, _mm256_castsi256_si128(packed));
    _mm_storeu_si128((void *)(bytes + d), _mm256_extracti128_si256(packed, 1));
}

#endif
