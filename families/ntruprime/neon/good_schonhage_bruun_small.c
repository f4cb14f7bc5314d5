/* The Good-Thomas and Schönhage transform of a ternary operand. The radix-2 layers come first,
 * because they stay within +-16 and so run on bytes, two vectors to an element. */
#include "good_schonhage_bruun.h"

/* The last `count` bytes of low, then the first of high. count is even and below 16. */
INLINE int8x16_t schonhage_small_shift(int8x16_t low, int8x16_t high, int count)
{
    /* clang-format off */
    switch (count) {
    case 2: return vextq_s8(low, high, 14);
    case 4: return vextq_s8(low, high, 12);
    case 6: return vextq_s8(low, high, 10);
    case 8: return vextq_s8(low, high, 8);
    case 10: return vextq_s8(low, high, 6);
    case 12: return vextq_s8(low, high, 4);
    case 14: return vextq_s8(low, high, 2);
    default: return high;
    }
    /* clang-format on */
}

/* (a, b) <- (a + t b, a - t b), where t is the node's power of x. */
INLINE void schonhage_small_butterfly(int8x16_t a[2], int8x16_t b[2], int node)
{
    int whole = gsb_twiddle[node] >> 4, part = gsb_twiddle[node] & 15;
    int8x16_t low = schonhage_small_shift(vnegq_s8(b[1]), b[0], part);
    int8x16_t high = schonhage_small_shift(b[0], b[1], part);
    if (whole) {
        b[0] = vaddq_s8(a[0], high), a[0] = vsubq_s8(a[0], high);
        b[1] = vsubq_s8(a[1], low), a[1] = vaddq_s8(a[1], low);
    } else {
        b[0] = vsubq_s8(a[0], low), a[0] = vaddq_s8(a[0], low);
        b[1] = vsubq_s8(a[1], high), a[1] = vaddq_s8(a[1], high);
    }
}

INLINE void schonhage_small_two_layers(int8x16_t v[4][2], int node)
{
    schonhage_small_butterfly(v[0], v[2], node);
    schonhage_small_butterfly(v[1], v[3], node);
    schonhage_small_butterfly(v[0], v[1], 2 * node);
    schonhage_small_butterfly(v[2], v[3], 2 * node + 1);
}

/* Layers 1 to 3, for every fourth column of one half of a row. Each butterfly of layer 1 has one
 * zero input, so it only copies or negates. */
INLINE void schonhage_small_upper_layers(int8_t *out, const int8_t *g, const uint8_t *blocks,
                                         int node)
{
    int8x16_t v[4][2];
    UNROLL
    for (int i = 0; i < 4; i++) {
        int8x16_t block = vld1q_s8(g + GSB_BLOCK * blocks[4 * i]);
        v[i][0] = node && gsb_is_subtracted(blocks[4 * i]) ? vnegq_s8(block) : block;
        v[i][1] = vdupq_n_s8(0);
    }
    schonhage_small_two_layers(v, node);
    UNROLL
    for (int i = 0; i < 4; i++) {
        vst1q_s8(out + 4 * GSB_ELEMENT * i, v[i][0]);
        vst1q_s8(out + 4 * GSB_ELEMENT * i + 16, v[i][1]);
    }
}

/* Layers 4 and 5, for four adjacent columns, widened to 16 bits. */
INLINE void schonhage_small_lower_layers(int16_t *out, const int8_t *in, int node)
{
    int8x16_t v[4][2];
    UNROLL
    for (int i = 0; i < 8; i++)
        v[i >> 1][i & 1] = vld1q_s8(in + 16 * i);
    schonhage_small_two_layers(v, node);
    UNROLL
    for (int i = 0; i < 8; i++) {
        vst1q_s16(out + 16 * i, vmovl_s8(vget_low_s8(v[i >> 1][i & 1])));
        vst1q_s16(out + 16 * i + 8, vmovl_high_s8(v[i >> 1][i & 1]));
    }
}

/* Out: within +-16. */
NOINLINE void gsb_small_good_schonhage(int16_t *spectrum, const int8_t *g)
{
    int8_t bytes[GSB_SPECTRUM] ALIGNED;
    UNROLL
    for (int row = 0; row < 3; row++) {
        UNROLL
        for (int column = 0; column < 4; column++) {
            int8_t *out = bytes + GSB_ROW * row + GSB_ELEMENT * column;
            schonhage_small_upper_layers(out, g, gsb_input_block[row] + column, 0);
            schonhage_small_upper_layers(out + GSB_ROW / 2, g, gsb_input_block[row] + column, 1);
        }
    }
    ROLLED
    for (int row = 0; row < GSB_SPECTRUM; row += GSB_ROW) {
        UNROLL
        for (int node = 0; node < 8; node++) {
            int at = row + 4 * GSB_ELEMENT * node;
            schonhage_small_lower_layers(spectrum + at, bytes + at, node);
        }
    }
}

/* In: within +-16. Out: within +-2330. */
NOINLINE void gsb_small_radix3(int16_t *spectrum)
{
    ROLLED
    for (int i = 0; i < GSB_ROW; i += 16) {
        int16x8_t low[3], high[3];
        gsb_load(low, spectrum + i, 3, GSB_ROW);
        gsb_load(high, spectrum + i + 8, 3, GSB_ROW);
        gsb_radix3(low);
        gsb_radix3(high);
        gsb_store(spectrum + i, low, 3, GSB_ROW);
        gsb_store(spectrum + i + 8, high, 3, GSB_ROW);
    }
}
