/* Armv8's AES instructions, as aes_hardware.h takes them. Needs -march=armv8-a+crypto. */
#ifndef KEMRIG_ARMV8_AES_INSTRUCTIONS_H
#define KEMRIG_ARMV8_AES_INSTRUCTIONS_H

#include <arm_neon.h>

#include "compiler.h"
#include "little_endian_only.h"

typedef uint8x16_t aes_block;

INLINE aes_block aes_load(const void *bytes)
{
    return vld1q_u8((const uint8_t *)bytes);
}

INLINE aes_block aes_counter_block(uint64_t n)
{
    return vcombine_u8(vdup_n_u8(0), vcreate_u8(__builtin_bswap64(n)));
}

/* With four equal columns, the ShiftRows in AESE changes nothing. */
static inline uint32_t aes_hardware_sub_word(uint32_t word)
{
    uint8x16_t columns = vreinterpretq_u8_u32(vdupq_n_u32(word));
    return vgetq_lane_u32(vreinterpretq_u32_u8(vaeseq_u8(columns, vdupq_n_u8(0))), 0);
}

INLINE void aes_encrypt(uint8_t *out, aes_block *blocks, unsigned count, const uint32_t *columns,
                        unsigned rounds)
{
    for (unsigned round = 0; round < rounds - 1; round++) {
        aes_block key = aes_load(columns + 4 * round);
        UNROLL
        for (unsigned i = 0; i < count; i++)
            blocks[i] = vaesmcq_u8(vaeseq_u8(blocks[i], key));
    }
    aes_block key = aes_load(columns + 4 * (rounds - 1)), last_key = aes_load(columns + 4 * rounds);
    UNROLL
    for (unsigned i = 0; i < count; i++)
        vst1q_u8(out + 16 * i, vaeseq_u8(blocks[i], key) ^ last_key);
}

#endif
