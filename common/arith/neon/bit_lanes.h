/* Between eight lanes and eight d-bit fields, which fill d bytes. d is a constant, at most 13. */
#ifndef KEMRIG_NEON_BIT_LANES_H
#define KEMRIG_NEON_BIT_LANES_H

#include <arm_neon.h>

#include "bit_lanes_tables.h"

/* The fields at the start of 16 readable bytes. */
INLINE int16x8_t unpack_lanes(const uint8_t *bytes, unsigned d)
{
    uint8x16_t in = vld1q_u8(bytes), index = vld1q_u8(unpack_bytes[d - 1]);
    int16x8_t right = vld1q_s16(unpack_shifts[d - 1]);
    uint16x8_t fields = vshlq_u16(vreinterpretq_u16_u8(vqtbl1q_u8(in, index)), right);
    if (d == 11 || d == 13) { /* the only fields that can reach into a third byte */
        uint16x8_t next = vreinterpretq_u16_u8(vqtbl1q_u8(in, vaddq_u8(index, vdupq_n_u8(1))));
        fields = vorrq_u16(fields, vshlq_u16(next, vaddq_s16(right, vdupq_n_s16(8))));
    }
    return vreinterpretq_s16_u16(vandq_u16(fields, vdupq_n_u16((uint16_t)((1u << d) - 1))));
}

/* Shifts the upper half of each lane down, onto the `bits` that its lower half holds. */
INLINE uint32x4_t pack_join16(uint32x4_t x, int bits)
{
    uint32x4_t upper = vshlq_u32(x, vdupq_n_s32(bits - 16));
    uint32_t field = (1u << bits) - 1;
    return vorrq_u32(vandq_u32(x, vdupq_n_u32(field)),
                     vandq_u32(upper, vdupq_n_u32(field << bits)));
}

INLINE uint64x2_t pack_join32(uint64x2_t x, int bits)
{
    uint64x2_t upper = vshlq_u64(x, vdupq_n_s64(bits - 32));
    uint64x2_t field = vdupq_n_u64(((uint64_t)1 << bits) - 1);
    return vbslq_u64(field, x, upper);
}

/* The low d bits of each lane, at the start of 16 writable bytes. */
INLINE void pack_lanes(uint8_t *bytes, int16x8_t values, unsigned d)
{
    uint32x4_t twos = pack_join16(vreinterpretq_u32_s16(values), (int)d);
    uint64x2_t fours = pack_join32(vreinterpretq_u64_u32(twos), 2 * (int)d);
    uint8x16_t packed = vqtbl1q_u8(vreinterpretq_u8_u64(fours), vld1q_u8(pack_bytes[d - 1][0]));
    if (d & 1) { /* the last four fields start in the middle of a byte */
        uint8x16_t raised = vreinterpretq_u8_u64(vshlq_n_u64(fours, 4));
        packed = vorrq_u8(packed, vqtbl1q_u8(raised, vld1q_u8(pack_bytes[d - 1][1])));
    }
    vst1q_u8(bytes, packed);
}

#endif
