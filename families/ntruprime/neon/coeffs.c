/* The maps that treat each coefficient alone. */
#include <arm_neon.h>
#include <string.h>

#include "compiler.h"
#include "ct.h"
#include "poly.h"
#include "sort.h"

/* Where the vector at offset i of a packed small polynomial starts: the last overlaps the one
 * before. */
INLINE int packed_offset(int i)
{
    return i < SMALL_BYTES - 16 ? i : SMALL_BYTES - 16;
}

INLINE void clear_small_padding(int8_t *f)
{
    memset(f + P, 0, PADDED - P);
}

/* The low bytes of 16 words. */
INLINE int8x16_t low_bytes(const uint32x4_t *words)
{
    uint16x8_t low = vuzp1q_u16(vreinterpretq_u16_u32(words[0]), vreinterpretq_u16_u32(words[1]));
    uint16x8_t high = vuzp1q_u16(vreinterpretq_u16_u32(words[2]), vreinterpretq_u16_u32(words[3]));
    return vuzp1q_s8(vreinterpretq_s8_u16(low), vreinterpretq_s8_u16(high));
}

/* In: below 2Q. Out: below Q. In general, subtracts Q unless that would wrap. */
INLINE uint16x8_t subtract_q_if_reached(uint16x8_t a)
{
    return vminq_u16(a, vsubq_u16(a, vdupq_n_u16(Q)));
}

void small_encode(uint8_t *bytes, const int8_t *f)
{
    UNROLL
    for (int i = 0; i < SMALL_BYTES; i += 16) {
        int8x16x4_t t = vld4q_s8(f + 4 * packed_offset(i));
        int8x16_t low = vaddq_s8(t.val[0], vshlq_n_s8(t.val[1], 2));
        int8x16_t high = vaddq_s8(t.val[2], vshlq_n_s8(t.val[3], 2));
        uint8x16_t sum =
            vaddq_u8(vreinterpretq_u8_s8(low), vshlq_n_u8(vreinterpretq_u8_s8(high), 4));
        vst1q_u8(bytes + packed_offset(i), vaddq_u8(sum, vdupq_n_u8(0x55)));
    }
    bytes[SMALL_BYTES - 1] &= 0xff >> 2 * (4 * SMALL_BYTES - P);
}

void small_decode(int8_t *f, const uint8_t *bytes)
{
    UNROLL
    for (int i = 0; i < SMALL_BYTES; i += 16) {
        uint8x16_t b = vld1q_u8(bytes + packed_offset(i));
        uint8x16_t threes = vandq_u8(vandq_u8(b, vshrq_n_u8(b, 1)), vdupq_n_u8(0x55));
        b = vmlsq_u8(b, threes, vdupq_n_u8(3));
        int8x16x4_t t;
        UNROLL
        for (int j = 0; j < 4; j++, b = vshrq_n_u8(b, 2))
            t.val[j] = vsubq_s8(vreinterpretq_s8_u8(vandq_u8(b, vdupq_n_u8(3))), vdupq_n_s8(1));
        vst4q_s8(f + 4 * packed_offset(i), t);
    }
    clear_small_padding(f);
}

void small_from_words(int8_t *f, const uint32_t *words)
{
    for (int i = 0; i < P; i += 16) {
        uint32x4_t thirds[4];
        UNROLL
        for (int j = 0; j < 4; j++) {
            uint32x4_t low = vandq_u32(vld1q_u32(words + i + 4 * j), vdupq_n_u32(0x3fffffff));
            /* 2 * 6 / 2^32 = 3 / 2^30. */
            thirds[j] = vreinterpretq_u32_s32(vqdmulhq_n_s32(vreinterpretq_s32_u32(low), 6));
        }
        vst1q_s8(f + i, vsubq_s8(low_bytes(thirds), vdupq_n_s8(1)));
    }
    clear_small_padding(f);
}

/* Replaces the bits of mask by tag in words[first..last), sixteen at a time. */
INLINE void tag_range(uint32_t *words, int first, int last, uint32_t mask, uint32_t tag)
{
    for (int i = first; i < last; i += 16) {
        UNROLL
        for (int j = i; j < i + 16; j += 4)
            vst1q_u32(words + j, vorrq_u32(vbicq_u32(vld1q_u32(words + j), vdupq_n_u32(mask)),
                                           vdupq_n_u32(tag)));
    }
}

/* Makes the low two bits of the first WEIGHT words 00 or 10, and those of the others 01. */
INLINE void tag_words(uint32_t *words)
{
    enum { MIXED = WEIGHT / 16 * 16 };
    tag_range(words, 0, MIXED, 1, 0);
    UNROLL
    for (int i = MIXED; i < MIXED + 16; i++)
        words[i] = i < WEIGHT ? words[i] & ~1u : (words[i] & ~3u) | 1;
    tag_range(words, MIXED + 16, P, 3, 1);
}

void short_from_words(int8_t *f, uint32_t *words)
{
    tag_words(words);
    sort_uint32(words, P);
    for (int i = 0; i < P; i += 16) {
        uint32x4_t sorted[4];
        UNROLL
        for (int j = 0; j < 4; j++)
            sorted[j] = vld1q_u32(words + i + 4 * j);
        vst1q_s8(f + i, vsubq_s8(vandq_s8(low_bytes(sorted), vdupq_n_s8(3)), vdupq_n_s8(1)));
    }
    clear_small_padding(f);
}

/* floor(words / Q), or one less. */
INLINE uint16x8_t rough_quotients(uint32x4_t words)
{
    int32x4_t halved = vreinterpretq_s32_u32(vshrq_n_u32(words, 1));
    return vreinterpretq_u16_s32(vqdmulhq_n_s32(halved, (int32_t)((1ll << 32) / Q)));
}

/* The low 16 bits of eight words, and of their rough quotients. The remainders are below 2Q, so
 * these determine them. */
INLINE uint16x8x2_t divide_words(const uint32_t *words)
{
    uint32x4_t a = vld1q_u32(words), b = vld1q_u32(words + 4);
    return (uint16x8x2_t){{vuzp1q_u16(vreinterpretq_u16_u32(a), vreinterpretq_u16_u32(b)),
                           vuzp1q_u16(rough_quotients(a), rough_quotients(b))}};
}

void rq_from_words(int16_t *f, const uint32_t *words)
{
    for (int i = 0; i < PADDED; i += 32) {
        uint16x8x2_t x[4];
        uint16x8_t remainders[4];
        UNROLL
        for (int j = 0; j < 4; j++)
            x[j] = divide_words(words + i + 8 * j);
        UNROLL
        for (int j = 0; j < 4; j++)
            remainders[j] = subtract_q_if_reached(vmlsq_n_u16(x[j].val[0], x[j].val[1], Q));
        UNROLL
        for (int j = 0; j < 4; j++)
            vst1q_s16(f + i + 8 * j,
                      vsubq_s16(vreinterpretq_s16_u16(remainders[j]), vdupq_n_s16(HALF_Q)));
    }
    memset(f + P, 0, (PADDED - P) * sizeof *f);
}

/* Centring 3f adds -Q, 0 or Q, and modulo 3 only that term is left. */
INLINE int8x16_t tripled_residues(int16x8_t f)
{
    uint16x8_t above = vcgtq_s16(f, vdupq_n_s16(HALF_Q / 3));
    uint16x8_t below = vcltq_s16(f, vdupq_n_s16(-(HALF_Q / 3)));
    return vreinterpretq_s8_u16(Q % 3 == 1 ? vsubq_u16(above, below) : vsubq_u16(below, above));
}

void r3_from_tripled_rq(int8_t *e, const int16_t *f)
{
    for (int i = 0; i < PADDED; i += 16)
        vst1q_s8(e + i, vuzp1q_s8(tripled_residues(vld1q_s16(f + i)),
                                  tripled_residues(vld1q_s16(f + i + 8))));
}

void force_weight(int8_t *r)
{
    int8x16_t counts[2] = {vdupq_n_s8(0), vdupq_n_s8(0)};
    UNROLL
    for (int i = 0; i < PADDED; i += 32) {
        counts[0] = vaddq_s8(counts[0], vabsq_s8(vld1q_s8(r + i)));
        counts[1] = vaddq_s8(counts[1], vabsq_s8(vld1q_s8(r + i + 16)));
    }
    int weight = vaddlvq_s8(vaddq_s8(counts[0], counts[1]));
    int8x16_t wrong = vdupq_n_s8((int8_t)ct_nonzero_mask((uint32_t)(weight ^ WEIGHT)));
    int8x16_t ones = vandq_s8(wrong, vdupq_n_s8(1));
    static const int8_t first_lanes[32] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    int i = 0;
    for (; i + 16 <= WEIGHT; i += 16)
        vst1q_s8(r + i, vorrq_s8(vbicq_s8(vld1q_s8(r + i), wrong), ones));
    ones = vandq_s8(wrong, vld1q_s8(first_lanes + 16 - WEIGHT % 16));
    vst1q_s8(r + i, vorrq_s8(vbicq_s8(vld1q_s8(r + i), wrong), ones));
    for (i += 16; i < P; i += 16)
        vst1q_s8(r + i, vbicq_s8(vld1q_s8(r + i), wrong));
}

#ifdef NTRUP_TAU0
/* Top of eight coefficients, each raised by HALF_Q if its bit of byte is set. */
INLINE uint8x16_t top_nibbles(const int16_t *f, const uint8_t *byte)
{
    static const uint16_t lane_bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint16x8_t set = vtstq_u16(vreinterpretq_u16_u8(vld1q_dup_u8(byte)), vld1q_u16(lane_bits));
    uint16x8_t raised = vreinterpretq_u16_s16(vaddq_s16(vld1q_s16(f), vdupq_n_s16(HALF_Q)));
    raised = subtract_q_if_reached(vaddq_u16(raised, vandq_u16(set, vdupq_n_u16(HALF_Q))));
    int16x8_t shifted = vaddq_s16(vreinterpretq_s16_u16(raised), vdupq_n_s16(NTRUP_TAU0 - HALF_Q));
    return vreinterpretq_u8_s16(vqrdmulhq_n_s16(shifted, NTRUP_TAU1));
}

void top_encode(uint8_t *top, const int16_t *f, const uint8_t *input)
{
    for (int i = 0; i < INPUT_BYTES; i += 4, f += 32, top += 16) {
        uint8x16_t a = vuzp1q_u8(top_nibbles(f, input + i), top_nibbles(f + 8, input + i + 1));
        uint8x16_t b =
            vuzp1q_u8(top_nibbles(f + 16, input + i + 2), top_nibbles(f + 24, input + i + 3));
        vst1q_u8(top, vsliq_n_u8(vuzp1q_u8(a, b), vuzp2q_u8(a, b), 4));
    }
}

enum { RIGHT_OFFSET = Q - NTRUP_TAU2 + 4 * WEIGHT + 1 };

_Static_assert(RIGHT_OFFSET - HALF_Q >= 0 && RIGHT_OFFSET + 15 * NTRUP_TAU3 + HALF_Q < 3 * Q,
               "two subtractions must reduce the difference");

/* The masks for eight bits of the input. */
INLINE uint8x16_t right_is_negative(uint8x8_t nibbles, const int16_t *f)
{
    uint16x8_t a = vreinterpretq_u16_s16(vsubq_s16(vdupq_n_s16(RIGHT_OFFSET), vld1q_s16(f)));
    a = subtract_q_if_reached(subtract_q_if_reached(vmlaq_n_u16(a, vmovl_u8(nibbles), NTRUP_TAU3)));
    return vreinterpretq_u8_u16(vcgtq_u16(a, vdupq_n_u16(HALF_Q)));
}

/* Sixteen bits of the input, each in its own byte at its place. */
INLINE uint8x16_t spread_input_bits(uint8x16_t nibbles, const int16_t *f)
{
    uint8x16_t masks = vuzp1q_u8(right_is_negative(vget_low_u8(nibbles), f),
                                 right_is_negative(vget_high_u8(nibbles), f + 8));
    return vandq_u8(masks, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
}

void top_decode(uint8_t *input, const uint8_t *top, const int16_t *f)
{
    for (int i = 0; i < INPUT_BYTES; i += 8) {
        uint8x16_t pairs[2];
        UNROLL
        for (int j = 0; j < 2; j++, top += 16, f += 32) {
            uint8x16_t b = vld1q_u8(top);
            uint8x16_t low = vandq_u8(b, vdupq_n_u8(15)), high = vshrq_n_u8(b, 4);
            pairs[j] = vpaddq_u8(spread_input_bits(vzip1q_u8(low, high), f),
                                 spread_input_bits(vzip2q_u8(low, high), f + 16));
        }
        uint8x16_t fours = vpaddq_u8(pairs[0], pairs[1]);
        vst1_u8(input + i, vget_low_u8(vpaddq_u8(fours, fours)));
    }
}
#endif
