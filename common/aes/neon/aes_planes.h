/* The bitsliced form of 64 AES blocks. Bit j of every word belongs to block j. */
#ifndef KEMRIG_NEON_AES_PLANES_H
#define KEMRIG_NEON_AES_PLANES_H

#include <arm_neon.h>
#include <stddef.h>

#include "compiler.h"

enum { AES_SLICE_BLOCKS = 64, AES_SLICE_BYTES = 1024 };

/* A word for each of the state's 128 bits, in the order [column mod 2][row][bit][column / 2]. One
 * vector thus holds the same bit of a pair of bytes, two columns apart. */
typedef struct {
    uint64_t words[128] ALIGNED;
} aes_slice64;

/* Bit i of the byte is at index 2i. Columns count modulo 4. */
INLINE uint64_t *aes_slice_byte(aes_slice64 *slice, unsigned row, unsigned column)
{
    return slice->words + 64 * (column & 1) + 16 * row + (column >> 1 & 1);
}

/* All ones if that bit of x is set. */
INLINE uint64_t aes_bit_mask(uint64_t x, unsigned bit)
{
    return (uint64_t)((int64_t)(x << (63 - bit)) >> 63);
}

/* Transposes the 2 by 2 matrices of bit fields, each so many bits wide, that *a and *b form. */
INLINE void aes_transpose_fields(uint8x16_t *a, uint8x16_t *b, unsigned width)
{
    uint8x16_t x = *a, y = *b;
    if (width < 8) {
        uint8x16_t low = vdupq_n_u8(width == 1 ? 0x55 : width == 2 ? 0x33 : 0x0f);
        __asm__("" : "+w"(low)); /* Clang splits a select with a known mask in three */
        *a = vbslq_u8(low, x, y << width);
        *b = vbslq_u8(low, x >> width, y);
    } else if (width == 8) {
        *a = vtrn1q_u8(x, y);
        *b = vtrn2q_u8(x, y);
    } else if (width == 16) {
        *a = vreinterpretq_u8_u16(vtrn1q_u16(vreinterpretq_u16_u8(x), vreinterpretq_u16_u8(y)));
        *b = vreinterpretq_u8_u16(vtrn2q_u16(vreinterpretq_u16_u8(x), vreinterpretq_u16_u8(y)));
    } else {
        *a = vreinterpretq_u8_u32(vtrn1q_u32(vreinterpretq_u32_u8(x), vreinterpretq_u32_u8(y)));
        *b = vreinterpretq_u8_u32(vtrn2q_u32(vreinterpretq_u32_u8(x), vreinterpretq_u32_u8(y)));
    }
}

/* Transposes the 8 by 8 matrices of bits (width 1) or bytes (width 8) in eight vectors that lie
 * stride bytes apart, and adds key. It may work in place. */
INLINE void aes_transpose_eight(uint8_t *out, const uint8_t *in, size_t stride, unsigned width,
                                uint8x16_t key)
{
    uint8x16_t v[8];
    UNROLL
    for (unsigned i = 0; i < 8; i++)
        v[i] = vld1q_u8(in + i * stride);
    UNROLL
    for (unsigned level = 0; level < 3; level++) {
        UNROLL
        for (unsigned i = 0; i < 8; i++)
            if (!(i >> level & 1))
                aes_transpose_fields(&v[i], &v[i + (1 << level)], width << level);
    }
    UNROLL
    for (unsigned i = 0; i < 8; i++)
        vst1q_u8(out + i * stride, v[i] ^ key);
}

/* Writes the 64 blocks, each plus key, and destroys the slice. out may be the slice itself. */
static inline void aes_slice_to_blocks(uint8_t *out, aes_slice64 *slice, uint8x16_t key)
{
    uint8_t *bytes = (uint8_t *)slice->words;
    ROLLED
    for (unsigned i = 0; i < 8; i++)
        aes_transpose_eight(bytes + 128 * i, bytes + 128 * i, 16, 1, vdupq_n_u8(0));
    ROLLED
    for (unsigned i = 0; i < 8; i++)
        aes_transpose_eight(out + 16 * i, bytes + 16 * i, 128, 8, key);
}

#endif
