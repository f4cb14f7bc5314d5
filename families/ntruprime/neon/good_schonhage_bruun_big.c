/* The Good-Thomas and Schönhage transform on 16-bit coefficients, four vectors to an element, and
 * its inverse. Radix 3 comes first, while half of every element is still padding. */
#include "good_schonhage_bruun.h"

/* The last `count` lanes of low, then the first of high. count is even and at most 8. */
INLINE int16x8_t schonhage_shift(int16x8_t low, int16x8_t high, int count)
{
    /* clang-format off */
    switch (count) {
    case 0: return high;
    case 2: return vextq_s16(low, high, 6);
    case 4: return vextq_s16(low, high, 4);
    case 6: return vextq_s16(low, high, 2);
    default: return low;
    }
    /* clang-format on */
}

/* (a, b) <- (a + t b, a - t b), where t is the node's power of x. Out: 2B. */
INLINE void schonhage_butterfly(int16x8_t a[4], int16x8_t b[4], int node)
{
    int whole = gsb_twiddle[node] >> 3, part = gsb_twiddle[node] & 7;
    int16x8_t shifted[4];
    UNROLL
    for (int k = 0; k < 4; k++)
        shifted[k] = schonhage_shift(k ? b[k - 1] : vnegq_s16(b[3]), b[k], part);
    UNROLL
    for (int k = 0; k < 4; k++) {
        int16x8_t term = shifted[(k + 4 - whole) & 3];
        int16x8_t sum = vaddq_s16(a[k], term), difference = vsubq_s16(a[k], term);
        a[k] = k < whole ? difference : sum; /* x^32 = -1 */
        b[k] = k < whole ? sum : difference;
    }
}

/* (a, b) <- (a + b, (a - b)/t). Out: 2B. */
INLINE void schonhage_inverse_butterfly(int16x8_t a[4], int16x8_t b[4], int node)
{
    int whole = gsb_twiddle[node] >> 3, part = gsb_twiddle[node] & 7;
    int16x8_t difference[5];
    UNROLL
    for (int k = 0; k < 5; k++) {
        int at = (k + whole) & 3;
        difference[k] = k + whole < 4 ? vsubq_s16(a[at], b[at]) : vsubq_s16(b[at], a[at]);
    }
    UNROLL
    for (int k = 0; k < 4; k++) {
        a[k] = vaddq_s16(a[k], b[k]);
        b[k] = schonhage_shift(difference[k], difference[k + 1], 8 - part);
    }
}

/* Two layers act on four elements, `stride` coefficients apart. Only the first `filled` vectors of
 * each are read; the others are zero. */
INLINE void bruun_load_four(int16x8_t v[4][4], const int16_t *from, int stride, int filled)
{
    UNROLL
    for (int i = 0; i < 4; i++) {
        UNROLL
        for (int k = 0; k < 4; k++)
            v[i][k] = k < filled ? vld1q_s16(from + i * stride + 8 * k) : vdupq_n_s16(0);
    }
}

INLINE void bruun_store_four(int16_t *to, int16x8_t v[4][4], int stride)
{
    UNROLL
    for (int i = 0; i < 4; i++)
        gsb_store(to + i * stride, v[i], 4, 8);
}

INLINE void schonhage_reduce(int16x8_t *v, int count)
{
    UNROLL
    for (int k = 0; k < count; k++)
        v[k] = barrett_reduce(v[k]);
}

INLINE void bruun_reduce_four(int16x8_t v[4][4])
{
    UNROLL
    for (int i = 0; i < 4; i++)
        schonhage_reduce(v[i], 4);
}

/* The permutation, radix-2 layer 1 and radix 3. Each butterfly of layer 1 has one zero input, so it
 * only copies or negates. Writes the low half of each element. Out: within +-7207. */
NOINLINE void gsb_good_radix3(int16_t *spectrum, const int16_t *f)
{
    ROLLED
    for (int k = 0; k < GSB_BLOCK; k += 8) {
        UNROLL
        for (int column = 0; column < 16; column++) {
            int16x8_t sum[3], difference[3];
            UNROLL
            for (int row = 0; row < 3; row++) {
                int block = gsb_input_block[row][column];
                sum[row] = vld1q_s16(f + GSB_BLOCK * block + k);
                difference[row] = gsb_is_subtracted(block) ? vnegq_s16(sum[row]) : sum[row];
            }
            gsb_radix3(sum);
            gsb_radix3(difference);
            gsb_store(spectrum + GSB_ELEMENT * column + k, sum, 3, GSB_ROW);
            gsb_store(spectrum + GSB_ELEMENT * (column + 16) + k, difference, 3, GSB_ROW);
        }
    }
}

/* Layers 2 and 3, for every fourth column of one half of a row.
 *
 * A twiddle x^16 moves one input onto the padding of the other, so that layer does not grow. Every
 * path meets one by layer 4, except the one whose twiddles are all 1: it is reduced here instead of
 * after layer 4. */
INLINE void schonhage_upper_layers(int16_t *elements, int node)
{
    int16x8_t v[4][4];
    bruun_load_four(v, elements, 4 * GSB_ELEMENT, 2);
    schonhage_butterfly(v[0], v[2], node);
    schonhage_butterfly(v[1], v[3], node);
    schonhage_butterfly(v[0], v[1], 2 * node);
    schonhage_butterfly(v[2], v[3], 2 * node + 1);
    if (node == 0)
        schonhage_reduce(v[0], 2);
    bruun_store_four(elements, v, 4 * GSB_ELEMENT);
}

/* Layers 4 and 5, for four adjacent columns. Layer 4 reaches 4 * 7207. */
INLINE void schonhage_lower_layers(int16_t *elements, int node)
{
    int16x8_t v[4][4];
    bruun_load_four(v, elements, GSB_ELEMENT, 4);
    schonhage_butterfly(v[0], v[2], node);
    schonhage_butterfly(v[1], v[3], node);
    if (node != 0)
        bruun_reduce_four(v);
    schonhage_butterfly(v[0], v[1], 2 * node);
    schonhage_butterfly(v[2], v[3], 2 * node + 1);
    bruun_store_four(elements, v, GSB_ELEMENT);
}

/* Radix-2 layers 2 to 5. Out: within +-5700; in columns 0 and 1, +-11400 with a zero top half. */
NOINLINE void gsb_schonhage(int16_t *spectrum)
{
    ROLLED
    for (int16_t *row = spectrum; row < spectrum + GSB_SPECTRUM; row += GSB_ROW) {
        ROLLED
        for (int column = 0; column < 4; column++) {
            schonhage_upper_layers(row + GSB_ELEMENT * column, 0);
            schonhage_upper_layers(row + GSB_ELEMENT * (column + 16), 1);
        }
        UNROLL
        for (int node = 0; node < 8; node++)
            schonhage_lower_layers(row + 4 * GSB_ELEMENT * node, node);
    }
}

INLINE void schonhage_lower_layers_inverse(int16_t *elements, int node)
{
    int16x8_t v[4][4];
    bruun_load_four(v, elements, GSB_ELEMENT, 4);
    schonhage_inverse_butterfly(v[0], v[1], 2 * node);
    schonhage_inverse_butterfly(v[2], v[3], 2 * node + 1);
    bruun_reduce_four(v);
    schonhage_inverse_butterfly(v[0], v[2], node);
    schonhage_inverse_butterfly(v[1], v[3], node);
    bruun_store_four(elements, v, GSB_ELEMENT);
}

INLINE void schonhage_upper_layers_inverse(int16_t *elements, int node)
{
    int16x8_t v[4][4];
    bruun_load_four(v, elements, 4 * GSB_ELEMENT, 4);
    schonhage_inverse_butterfly(v[0], v[1], 2 * node);
    schonhage_inverse_butterfly(v[2], v[3], 2 * node + 1);
    schonhage_inverse_butterfly(v[0], v[2], node);
    schonhage_inverse_butterfly(v[1], v[3], node);
    bruun_reduce_four(v);
    bruun_store_four(elements, v, 4 * GSB_ELEMENT);
}

/* Undoes layers 5 to 2, times 16. In: within +-9700. Out: within +-2710. */
NOINLINE void gsb_schonhage_inverse(int16_t *spectrum)
{
    ROLLED
    for (int16_t *row = spectrum; row < spectrum + GSB_SPECTRUM; row += GSB_ROW) {
        UNROLL
        for (int node = 0; node < 8; node++)
            schonhage_lower_layers_inverse(row + 4 * GSB_ELEMENT * node, node);
        ROLLED
        for (int column = 0; column < 4; column++) {
            schonhage_upper_layers_inverse(row + GSB_ELEMENT * column, 0);
            schonhage_upper_layers_inverse(row + GSB_ELEMENT * (column + 16), 1);
        }
    }
}

/* Undoes layer 1 and radix 3 for one vector of a column, v[0], and of the opposite one, v[1]. */
INLINE void schonhage_columns_inverse(int16x8_t v[2][3], const int16_t *column)
{
    UNROLL
    for (int row = 0; row < 3; row++) {
        const int16_t *from = column + GSB_ROW * (row ? 3 - row : 0);
        int16x8_t a = vld1q_s16(from), b = vld1q_s16(from + GSB_ROW / 2);
        v[0][row] = vaddq_s16(a, b);
        v[1][row] = vsubq_s16(a, b);
    }
    gsb_radix3(v[0]);
    gsb_radix3(v[1]);
}

/* One vector of the six blocks in a column and its opposite. Each is the low half of its element
 * plus the high half of the block before, which lies one row and one column back. */
INLINE void schonhage_overlap_add(int16_t *product, const int16_t *spectrum, int column, int wraps)
{
    int16x8_t low[2][3], high[2][3];
    schonhage_columns_inverse(low, spectrum + GSB_ELEMENT * column);
    schonhage_columns_inverse(high, spectrum + GSB_ELEMENT * (wraps ? 15 : column - 1) + GSB_BLOCK);
    UNROLL
    for (int side = 0; side < 2; side++) {
        UNROLL
        for (int row = 0; row < 3; row++) {
            int16x8_t sum = vaddq_s16(low[side][row], high[side ^ wraps][row ? row - 1 : 2]);
            vst1q_s16(product + GSB_BLOCK * gsb_block[row][column + 16 * side],
                      lane_factor_mul(sum, LANE_FACTOR(GSB_SCALE)));
        }
    }
}

/* The plain product, with every factor of the inverses removed. Out: within +-Q. */
NOINLINE void gsb_good_radix3_inverse(int16_t *product, const int16_t *spectrum)
{
    ROLLED
    for (int k = 0; k < GSB_BLOCK; k += 8) {
        schonhage_overlap_add(product + k, spectrum + k, 0, 1);
        ROLLED
        for (int column = 1; column < 16; column++)
            schonhage_overlap_add(product + k, spectrum + k, column, 0);
    }
}
