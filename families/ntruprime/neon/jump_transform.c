/* The transforms between blocks and spectra, as polynomials in y = x^8.
 *
 * The value at a * zeta, for a sixth root of unity zeta, is a size-6 transform of the six sums
 * over the terms in a^(6t + c), one for each class c. So each map is a dense matrix for each class,
 * summed in 32 bits, with butterflies on whichever sides hold a spectrum.
 */
#include "jump.h"
#include "jump_tables.h"

_Static_assert(JUMP_REDUCED(INT16_MAX) < Q, "the divsteps must accept any reduced value");

/* out[k] = a + omega^k b + omega^2k c. */
INLINE void jump_radix3(int16x8_t out[3], int16x8_t a, int16x8_t b, int16x8_t c)
{
    int16x8_t t = lane_factor_mul(vsubq_s16(b, c), LANE_FACTOR(JUMP_OMEGA));
    out[0] = vaddq_s16(vaddq_s16(a, b), c);
    out[1] = vaddq_s16(vsubq_s16(a, c), t);
    out[2] = vsubq_s16(vsubq_s16(a, b), t);
}

/* The values at a omega^k and then at -a omega^k, from the sums over classes modulo 3 at +-a. */
INLINE void finish_coset(int16x8_t *out, const int16x8_t plus[3], const int16x8_t minus[3])
{
    int16x8_t values[6];
    jump_radix3(values, plus[0], plus[1], plus[2]);
    jump_radix3(values + 3, minus[0], minus[1], minus[2]);
    UNROLL
    for (int k = 0; k < 6; k++)
        out[k] = JUMP_LAZY ? values[k] : barrett_reduce(values[k]);
}

/* From the values on a coset to six times the sums of the classes. */
INLINE void split_coset(int16x8_t *classes, const int16x8_t *values)
{
    int16x8_t plus[3], minus[3];
    jump_radix3(plus, values[0], values[2], values[1]);
    jump_radix3(minus, values[3], values[5], values[4]);
    UNROLL
    for (int c = 0; c < 6; c++)
        classes[c] =
            c % 2 ? vsubq_s16(plus[c % 3], minus[c % 3]) : vaddq_s16(plus[c % 3], minus[c % 3]);
}

INLINE void split_cosets(int16x8_t *classes, const int16x8_t *values, int cosets)
{
    ROLLED
    for (int j = 0; j < cosets; j++)
        split_coset(classes + 6 * j, values + 6 * j);
}

/* A row of a table has terms constants for each class, and is padded to whole vectors. */
INLINE int dense_row_length(int terms)
{
    return (6 * terms + 7) / 8 * 8;
}

INLINE wide_sum class_sum(const int16x8_t *in, const int16_t *row, int terms, int c)
{
    wide_sum sum = {0};
    UNROLL
    for (int t = 0; t < terms; t++) {
        int at = c * terms + t;
        sum = wide_mla_lane(sum, t == 0, in[6 * t + c], vld1q_s16(row + at / 8 * 8), at % 8);
    }
    return sum;
}

/* A dense map, then butterflies. Those of radix 2 come before the reduction, which absorbs their
 * growth. */
INLINE void dense_to_cosets(int16x8_t *out, const int16x8_t *in, const int16_t *table, int terms,
                            int rows)
{
    ROLLED
    for (int j = 0; j < rows; j++, out += 6, table += dense_row_length(terms)) {
        int16x8_t plus[3], minus[3];
        UNROLL
        for (int c = 0; c < 6; c += 2) {
            wide_sum even = class_sum(in, table, terms, c);
            wide_sum odd = class_sum(in, table, terms, (c + 3) % 6);
            plus[c % 3] = wide_narrow(
                (wide_sum){vaddq_s32(even.low, odd.low), vaddq_s32(even.high, odd.high)});
            minus[c % 3] = wide_narrow(
                (wide_sum){vsubq_s32(even.low, odd.low), vsubq_s32(even.high, odd.high)});
        }
        finish_coset(out, plus, minus);
    }
}

/* A dense map alone, written or added to out. */
INLINE void dense_to_blocks(int16x8_t *out, int add, const int16x8_t *in, const int16_t *table,
                            int terms, int rows)
{
    ROLLED
    for (int j = 0; j < rows; j++, out += 6, table += dense_row_length(terms)) {
        UNROLL
        for (int c = 0; c < 6; c++) {
            int16x8_t block = wide_narrow(class_sum(in, table, terms, c));
            out[c] = add ? vaddq_s16(out[c], block) : block;
        }
    }
}

NOINLINE void jump_base_spectra(int16x8_t *matrix, const int16x8_t *in)
{
    for (int e = 0; e < 4; e++, matrix += 6, in += 3) {
        int16x8_t plus[3] = {in[0], in[1], in[2]}, minus[3] = {in[0], vnegq_s16(in[1]), in[2]};
        finish_coset(matrix, plus, minus);
    }
}

INLINE void extend_matrix(int16x8_t *matrix, const int16_t *table, int cosets)
{
    int16x8_t classes[4][JUMP_POINTS / 2];
    ROLLED
    for (int e = 0; e < 4; e++)
        split_cosets(classes[e], matrix + 12 * cosets * e, cosets);
    ROLLED
    for (int e = 0; e < 4; e++)
        dense_to_cosets(matrix + 12 * cosets * e + 6 * cosets, classes[e], table, cosets, cosets);
}

NOINLINE void jump_extend(int16x8_t *matrix, int cosets)
{
    if (cosets == 1)
        extend_matrix(matrix, jump_extend_1, 1);
    else if (cosets == 2)
        extend_matrix(matrix, jump_extend_2, 2);
    else
        extend_matrix(matrix, jump_extend_4, 4);
}

/* The first coset is the roots themselves, and needs no dense map. */
INLINE void dual_on_roots(int16x8_t *dual, const int16x8_t *window)
{
    int16x8_t plus[3], minus[3];
    UNROLL
    for (int c = 0; c < 6; c += 2) {
        plus[c % 3] = barrett_reduce(vaddq_s16(window[c], window[(c + 3) % 6]));
        minus[c % 3] = barrett_reduce(vsubq_s16(window[c], window[(c + 3) % 6]));
    }
    finish_coset(dual, plus, minus);
}

NOINLINE void jump_dual(int16x8_t *dual, const int16x8_t *window, int cosets)
{
    if (cosets == 1)
        dual_on_roots(dual, window);
    else if (cosets == 2)
        dense_to_cosets(dual, window, jump_dual_2, 2, 2);
    else if (cosets == 4)
        dense_to_cosets(dual, window, jump_dual_4, 4, 4);
    else
        dense_to_cosets(dual, window, jump_dual_8, 8, 8);
}

INLINE void middle_pair(int16x8_t *halves, const int16x8_t *duals, const int16_t *table, int cosets)
{
    int16x8_t classes[2 * JUMP_POINTS];
    split_cosets(classes, duals, 2 * cosets);
    ROLLED
    for (int e = 0; e < 2; e++)
        dense_to_blocks(halves + 3 * cosets * e, 0, classes + 6 * cosets * e, table, cosets,
                        cosets / 2);
}

INLINE void middle_on_roots(int16x8_t *halves, const int16x8_t *duals)
{
    UNROLL
    for (int e = 0; e < 2; e++) {
        int16x8_t classes[6];
        split_coset(classes, duals + 6 * e);
        UNROLL
        for (int c = 0; c < 3; c++)
            halves[3 * e + c] = barrett_reduce(classes[3 + c]);
    }
}

NOINLINE void jump_middle(int16x8_t *halves, const int16x8_t *duals, int cosets)
{
    if (cosets == 1)
        middle_on_roots(halves, duals);
    else if (cosets == 2)
        middle_pair(halves, duals, jump_middle_2, 2);
    else if (cosets == 4)
        middle_pair(halves, duals, jump_middle_4, 4);
    else
        middle_pair(halves, duals, jump_middle_8, 8);
}

NOINLINE void jump_limb_spectrum(int16x8_t *spectrum, const int16x8_t *limb)
{
    dense_to_cosets(spectrum, limb, jump_forward, JUMP_COSETS / 2, JUMP_COSETS);
}

NOINLINE void jump_add_limbs(int16x8_t *limbs, const int16x8_t *spectrum, int carry)
{
    enum { ROWS = JUMP_COSETS / 2 };
    int16x8_t classes[JUMP_POINTS];
    split_cosets(classes, spectrum, JUMP_COSETS);
    dense_to_blocks(limbs, 1, classes, jump_backward, JUMP_COSETS, ROWS);
    if (carry)
        dense_to_blocks(limbs + JUMP_LIMB, 0, classes,
                        jump_backward + ROWS * dense_row_length(JUMP_COSETS), JUMP_COSETS, ROWS);
}
