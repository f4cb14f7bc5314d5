/* AES-NI, as aes_hardware.h takes it. */
#ifndef KEMRIG_AVX2_AES_INSTRUCTIONS_H
#define KEMRIG_AVX2_AES_INSTRUCTIONS_H

#include "avx2/ymm.h"

typedef __m128i aes_block;

INLINE aes_block aes_load(const void *bytes)
{
    return xmm_load(bytes);
}

INLINE aes_block aes_counter_block(uint64_t n)
{
    return _mm_set_epi64x((int64_t)__builtin_bswap64(n), 0);
}

/* With four equal columns, the ShiftRows in AESENCLAST changes nothing. */
static inline uint32_t aes_hardware_sub_word(uint32_t word)
{
    __m128i columns = _mm_set1_epi32((int32_t)word);
    return (uint32_t)_mm_cvtsi128_si32(_mm_aesenclast_si128(columns, _mm_setzero_si128()));
}

INLINE void aes_encrypt(uint8_t *out, aes_block *blocks, unsigned count, const uint32_t *columns,
                        unsigned rounds)
{
    UNROLL
    for (unsigned i = 0; i < count; i++)
        blocks[i] ^= aes_load(columns);
    UNROLL
    for (unsigned round = 1; round < rounds; round++) {
        UNROLL
        for (unsigned i = 0; i < count; i++)
            blocks[i] = _mm_aesenc_si128(blocks[i], aes_load(columns + 4 * round));
    }
    aes_block last_key = aes_load(columns + 4 * rounds);
    UNROLL
    for (unsigned i = 0; i < count; i++)
        _mm_storeu_si128((void *)(out + 16 * i), _mm_aesenclast_si128(blocks[i], last_key));
}

#endif
