/* The AES-256 keystream with the AES instructions. Needs -march=armv8-a+crypto. */
#include <arm_neon.h>

#include "aes_hardware.h"

/* With four equal columns, the ShiftRows in AESE changes nothing. */
static uint32_t aes_hardware_sub_word(uint32_t word)
{
    uint8x16_t columns = vreinterpretq_u8_u32(vdupq_n_u32(word));
    return vgetq_lane_u32(vreinterpretq_u32_u8(vaeseq_u8(columns, vdupq_n_u8(0))), 0);
}

INLINE uint8x16_t aese_round_key(const uint32_t *columns, unsigned round)
{
    return vreinterpretq_u8_u32(vld1q_u32(columns + 4 * round));
}

static void aes_encrypt_counters(uint8_t out[AES_BATCH_BYTES], uint64_t first,
                                 const uint32_t *columns)
{
    uint8x16_t blocks[AES_BATCH_BLOCKS];
    UNROLL
    for (unsigned i = 0; i < AES_BATCH_BLOCKS; i++)
        blocks[i] = vcombine_u8(vdup_n_u8(0), vcreate_u8(__builtin_bswap64(first + i)));
    for (unsigned round = 0; round < AES256_ROUNDS - 1; round++) {
        UNROLL
        for (unsigned i = 0; i < AES_BATCH_BLOCKS; i++)
            blocks[i] = vaesmcq_u8(vaeseq_u8(blocks[i], aese_round_key(columns, round)));
    }
    UNROLL
    for (unsigned i = 0; i < AES_BATCH_BLOCKS; i++) {
        uint8x16_t last = vaeseq_u8(blocks[i], aese_round_key(columns, AES256_ROUNDS - 1));
        vst1q_u8(out + AES_BLOCKBYTES * i, veorq_u8(last, aese_round_key(columns, AES256_ROUNDS)));
    }
}

void aes256_stream(uint8_t *out, size_t length, const uint8_t key[32])
{
    aes_hardware_stream(out, length, key);
}
