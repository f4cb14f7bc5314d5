/* Products modulo x^16 - w. a*b is the sum of b_k (x^k a), and each x^k a is sixteen adjacent lanes
 * of the pair (w a, a). vpmaddwd takes two terms at once: an unaligned load holds them for the even
 * coefficients, and the load one place on for the odd ones. */
#ifndef NTRUPRIME_AVX2_TOEPLITZ_H
#define NTRUPRIME_AVX2_TOEPLITZ_H

#include "mod16.h"

/* One cache line, so that no load spans two. */
typedef struct {
    _Alignas(64) int16_t lanes[32];
} toeplitz;

/* The 32-bit sums of the even and of the odd coefficients. */
typedef struct {
    __m256i even, odd;
} toeplitz_sum;

INLINE void toeplitz_set(toeplitz *matrix, __m256i a, __m256i w_times_a)
{
    ymm_store(matrix->lanes, w_times_a);
    ymm_store(matrix->lanes + 16, a);
}

/* sum + a * b * x^power, where power is 0 or 1. Adds at most 16 |a| |b|. */
INLINE toeplitz_sum toeplitz_add(toeplitz_sum sum, const toeplitz *a, const void *b, int power)
{
    UNROLL
    for (int k = 0; k < 16; k += 2) {
        int byte = 2 * k & 15; /* (b[k + 1], b[k]) goes to every 32-bit lane */
        __m256i pair = _mm256_shuffle_epi8(ymm_load_twice((const int16_t *)b + (k & 8)),
                                           _mm256_set1_epi32(0x01000302 + 0x01010101 * byte));
        const int16_t *column = a->lanes + 15 - k - power;
        sum.even = _mm256_add_epi32(sum.even, _mm256_madd_epi16(pair, ymm_load(column)));
        sum.odd = _mm256_add_epi32(sum.odd, _mm256_madd_epi16(pair, ymm_load(column + 1)));
        YMM_PIN(sum.even);
        YMM_PIN(sum.odd);
    }
    return sum;
}

INLINE toeplitz_sum toeplitz_zero(void)
{
    return (toeplitz_sum){_mm256_setzero_si256(), _mm256_setzero_si256()};
}

/* sum/2^16 mod Q. Out: at most |sum|/2^16 + Q/2 + 1. */
INLINE __m256i toeplitz_montgomery(toeplitz_sum sum)
{
    return montgomery_halves(_mm256_blend_epi16(sum.even, _mm256_slli_si256(sum.odd, 2), 0xaa),
                             _mm256_blend_epi16(_mm256_srli_si256(sum.even, 2), sum.odd, 0xaa));
}

#endif
