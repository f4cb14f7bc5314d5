/* The AES-256 keystream with AES-NI. */
#include "aes_hardware.h"
#include "avx2/ymm.h"

/* With four equal columns, the ShiftRows in AESENCLAST changes nothing. */
static uint32_t aes_hardware_sub_word(uint32_t word)
{
    __m128i columns = _mm_set1_epi32((int32_t)word);
    return (uint32_t)_mm_cvtsi128_si32(_mm_aesenclast_si128(columns, _mm_setzero_si128()));
}

static void aes_encrypt_counters(uint8_t out[AES_BATCH_BYTES], uint64_t first,
                                 const uint32_t *columns)
{
    /* first is a multiple of the batch, so the counters differ only in their last byte. */
    __m128i start = _mm_set_epi64x((int64_t)__builtin_bswap64(first), 0) ^ xmm_load(columns);
    __m128i blocks[AES_BATCH_BLOCKS];
    UNROLL
    for (int i = 0; i < AES_BATCH_BLOCKS; i++)
        blocks[i] = start ^ _mm_set_epi64x((int64_t)i << 56, 0);
    UNROLL
    for (int round = 1; round < AES256_ROUNDS; round++) {
        UNROLL
        for (int i = 0; i < AES_BATCH_BLOCKS; i++)
            blocks[i] = _mm_aesenc_si128(blocks[i], xmm_load(columns + 4 * round));
    }
    UNROLL
    for (int i = 0; i < AES_BATCH_BLOCKS; i++)
        _mm_storeu_si128((void *)(out + AES_BLOCKBYTES * i),
                         _mm_aesenclast_si128(blocks[i], xmm_load(columns + 4 * AES256_ROUNDS)));
}

void aes256_stream(uint8_t *out, size_t length, const uint8_t key[32])
{
    aes_hardware_stream(out, length, key);
}
