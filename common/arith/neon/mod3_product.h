/* Multiplication modulo 3 and x^n - x - 1 or x^n - 1, with eight coefficients in each 32-bit limb
 * of an integer product. Define MOD3_TERMS as n, which is odd, MOD3_CYCLIC, and PADDED first.
 *
 *   the modulus             a Toeplitz matrix made from f, times the vector g
 *   transposed Karatsuba    three half-size Toeplitz products a level, on operands reduced modulo 3
 *   MOD3_LEAF limbs         schoolbook on the limbs' values at x = 16 and at x = -16
 *
 * The sum and the difference of the two values separate the even and the odd coefficients, which
 * leaves each a whole byte (Harvey's two-point Kronecker substitution). One smlal thus does the
 * work of 64 products of coefficients.
 */
#ifndef KEMRIG_NEON_MOD3_PRODUCT_H
#define KEMRIG_NEON_MOD3_PRODUCT_H

#include <string.h>

#include "mod3_limbs.h"

enum {
    /* Row i of the matrix gives coefficient i + MOD3_ROW_0 of the result. Those below 7 lack the
     * overlap from the limb before, and rows 1 to n are needed. */
    MOD3_ROW_0 = 6,
    MOD3_NEEDED = (MOD3_ROW_0 + MOD3_TERMS) / 8 + 1,
    MOD3_LEAF = MOD3_NEEDED > 96 && MOD3_NEEDED <= 128 ? 8 : 12,
    MOD3_LIMBS = MOD3_LEAF * (MOD3_NEEDED > 96 ? 16 : 8),
};

_Static_assert(MOD3_NEEDED <= MOD3_LIMBS && PADDED <= 8 * MOD3_LIMBS,
               "the limbs must cover every row");
_Static_assert(MOD3_LEAF <= 12, "a leaf's sums must fit in bytes");

/* A leaf's operands at x = 16 or at x = -16. */
typedef struct {
    int32x4_t diagonals[2][MOD3_LEAF / 2]; /* from limb 0, and from limb 1 */
    int32x4_t column[MOD3_LEAF / 4];
} leaf_values;

INLINE void evaluate_leaf(leaf_values *at, const uint32x4_t *t, const uint32x4_t *v, int sign)
{
    UNROLL
    for (int i = 0; i < MOD3_LEAF / 2; i++)
        at->diagonals[0][i] = evaluate_limbs(t[i], sign);
    UNROLL
    for (int i = 0; i < MOD3_LEAF / 2; i++) {
        int next = i + 1 < MOD3_LEAF / 2 ? i + 1 : i;
        at->diagonals[1][i] = vextq_s32(at->diagonals[0][i], at->diagonals[0][next], 1);
    }
    UNROLL
    for (int i = 0; i < MOD3_LEAF / 4; i++)
        at->column[i] = evaluate_limbs(v[i], sign);
}

/* The values of the leaf's rows 2k and 2k + 1. */
INLINE int64x2_t leaf_rows(const leaf_values *at, int k)
{
    int64x2_t sum = vdupq_n_s64(0);
    UNROLL
    for (int j = MOD3_LEAF - 1; j >= 0; j--) {
        int i = MOD3_LEAF + 2 * k - j;
        sum = multiply_add_limbs(sum, at->diagonals[i & 1][i / 4], i & 2, at->column[j / 4], j & 3);
    }
    return sum;
}

/* Each toeplitz function, on n limbs, has as row k < n the sum over j < n of t[n + k - j] * v[j].
 * This one adds its rows to addend. In and out: at most 30. */
static NOINLINE void toeplitz_leaf(limb_products *out, const uint32x4_t *t, const uint32x4_t *v,
                                   const limb_products *addend)
{
    leaf_values at_plus, at_minus;
    evaluate_leaf(&at_plus, t, v, 1);
    evaluate_leaf(&at_minus, t, v, -1);
    UNROLL
    for (int k = 0; k < MOD3_LEAF / 2; k++)
        out[k] =
            reduce_products(add_values(addend[k], leaf_rows(&at_plus, k), leaf_rows(&at_minus, k)));
}

/* Karatsuba's step, where half of v is n vectors:
 *     (B A; C B)(v0; v1) = (B(v0 + v1) + (B - A)(-v1); B(v0 + v1) + (C - B)v0).
 * Writes the diagonals of B - A and of C - B, which overlap, in 3n vectors; then v0 + v1 and -v1.
 */
INLINE void split_operands(uint32x4_t *parts, const uint32x4_t *t, const uint32x4_t *v, int n)
{
    enum { GROUP = MOD3_LEAF / 4 };
    ROLLED
    for (int first = 0; first < n; first += GROUP) {
        uint32x4_t x[4 * GROUP];
        UNROLL
        for (int i = 0; i < GROUP; i++) {
            UNROLL
            for (int j = 0; j < 3; j++)
                x[4 * i + j] = subtract_limbs(t[first + i + j * n + n], t[first + i + j * n]);
            x[4 * i + 3] = add_limbs(v[first + i], v[first + i + n]);
            parts[first + i + 4 * n] = negate_limbs(v[first + i + n]);
        }
        reduce_limbs(x, 4 * GROUP);
        UNROLL
        for (int i = 0; i < 4 * GROUP; i++)
            parts[first + i / 4 + i % 4 * n] = x[i];
    }
}

/* Out: at most 30. */
static NOINLINE void toeplitz_2(limb_products *out, const uint32x4_t *t, const uint32x4_t *v)
{
    enum { HALF = MOD3_LEAF / 4 };
    uint32x4_t parts[5 * HALF];
    limb_products shared[2 * HALF];
    static const limb_products zeros[2 * HALF];
    split_operands(parts, t, v, HALF);
    toeplitz_leaf(shared, t + HALF, parts + 3 * HALF, zeros);
    toeplitz_leaf(out, parts, parts + 4 * HALF, shared);
    toeplitz_leaf(out + 2 * HALF, parts + HALF, v, shared);
}

/* Adds shared[0..n) to both halves of out. Doubles the bound, unless told to reduce. */
INLINE void add_shared_rows(limb_products *out, const limb_products *shared, int n, int reduce)
{
    for (int k = 0; k < n; k++) {
        limb_products upper = add_products(out[k], shared[k]);
        limb_products lower = add_products(out[n + k], shared[k]);
        out[k] = reduce ? reduce_products(upper) : upper;
        out[n + k] = reduce ? reduce_products(lower) : lower;
    }
}

/* Out: at most 120. */
#define TOEPLITZ_LEVEL(name, leaves, half)                                                  \
    static NOINLINE void name(limb_products *out, const uint32x4_t *t, const uint32x4_t *v) \
    {                                                                                       \
        enum { HALF = MOD3_LEAF * (leaves) / 8 };                                           \
        uint32x4_t parts[5 * HALF];                                                         \
        limb_products shared[2 * HALF];                                                     \
        split_operands(parts, t, v, HALF);                                                  \
        half(shared, t + HALF, parts + 3 * HALF);                                           \
        half(out, parts, parts + 4 * HALF);                                                 \
        half(out + 2 * HALF, parts + HALF, v);                                              \
        add_shared_rows(out, shared, 2 * HALF, (leaves) > 8);                               \
    }

TOEPLITZ_LEVEL(toeplitz_4, 4, toeplitz_2)
TOEPLITZ_LEVEL(toeplitz_8, 8, toeplitz_4)
TOEPLITZ_LEVEL(toeplitz_16, 16, toeplitz_8)

/* For i > 0, coefficient i of the product is the sum of d[i - j] * g[j], where d[k] is
 * f[k] + f[k + n], plus f[k + n - 1] unless cyclic, with f zero outside its n coefficients.
 * Writes d[k] to nibble 8 * MOD3_LIMBS + MOD3_ROW_0 + k of MOD3_LIMBS / 2 + 1 vectors. */
static NOINLINE void toeplitz_diagonals(uint32x4_t *t, const int8_t *f)
{
    enum {
        MIDDLE = 4 * MOD3_LIMBS + MOD3_ROW_0 / 2, /* the byte of d[0] */
        BOTTOM = MIDDLE - (MOD3_TERMS - 1) / 2,
        TOP = MIDDLE + PADDED / 2,
    };
    uint8_t *bytes = (uint8_t *)t;
    memset(bytes, ZERO_DIGITS, BOTTOM);
    memset(bytes + TOP, ZERO_DIGITS, 8 * MOD3_LIMBS + 16 - TOP);
    uint8x16_t above = vdupq_n_u8(2);
    /* Downwards, so that f itself overwrites the padding of the part below it. */
    UNROLL
    for (int i = PADDED / 2 - 16; i >= 0; i -= 16) {
        uint8x16x2_t digits = load_digits(f + 2 * i);
        uint8x16_t even = digits.val[0], odd = digits.val[1], next = vextq_u8(even, above, 1);
        above = even;
        vst1q_u8(bytes + BOTTOM + i,
                 MOD3_CYCLIC ? vsliq_n_u8(odd, next, 4)
                             : vsliq_n_u8(add_digits(even, odd), add_digits(odd, next), 4));
        vst1q_u8(bytes + MIDDLE + i, vsliq_n_u8(even, odd, 4));
    }
    if (MOD3_CYCLIC)
        return;
    uint8x16_t d0 = add_digits(above, vdupq_n_u8((uint8_t)(f[MOD3_TERMS - 1] + 2)));
    bytes[MIDDLE] = (uint8_t)((bytes[MIDDLE] & 0xf0) | vgetq_lane_u8(d0, 0));
}

/* Adds the low halves of four products to the high halves of those one place before. */
INLINE int8x16_t overlap_products(uint32x4_t *carried, uint8x16_t first, uint8x16_t second)
{
    uint32x4_t a = vreinterpretq_u32_u8(first), b = vreinterpretq_u32_u8(second);
    uint32x4_t high = vuzp2q_u32(a, b);
    uint32x4_t sum = vaddq_u32(vuzp1q_u32(a, b), vextq_u32(*carried, high, 3));
    *carried = high;
    return trits_of_bytes(vreinterpretq_u8_u32(sum));
}

/* Sets h[i] to row i, for 0 < i <= n. In: at most 120. */
static NOINLINE void collect_rows(int8_t *restrict h, const limb_products *restrict products)
{
    uint32x4_t carried_even = vdupq_n_u32(0), carried_odd = carried_even;
    int8x16_t even = overlap_products(&carried_even, products[0].even, products[1].even);
    int8x16_t odd = overlap_products(&carried_odd, products[0].odd, products[1].odd);
    UNROLL
    for (int i = 0; i < PADDED / 32; i++) {
        /* Past the last limb, any products will do. */
        const limb_products *four = products + (2 * i + 2 < MOD3_LIMBS / 2 ? 2 * i + 2 : 0);
        int8x16_t next_even = overlap_products(&carried_even, four[0].even, four[1].even);
        int8x16_t next_odd = overlap_products(&carried_odd, four[0].odd, four[1].odd);
        int8x16x2_t rows = {
            {vextq_s8(even, next_even, MOD3_ROW_0 / 2), vextq_s8(odd, next_odd, MOD3_ROW_0 / 2)}};
        vst2q_s8(h + 32 * i, rows);
        even = next_even;
        odd = next_odd;
    }
}

/* h = f*g, on arrays of PADDED coefficients in {-1, 0, 1} whose padding is zero. */
INLINE void mod3_product(int8_t *h, const int8_t *f, const int8_t *g)
{
    uint32x4_t t[MOD3_LIMBS / 2 + 1], v[MOD3_LIMBS / 4];
    limb_products products[MOD3_LIMBS / 2];
    toeplitz_diagonals(t, f);
    UNROLL
    for (int i = 0; i < MOD3_LIMBS / 4; i++)
        v[i] = i < PADDED / 32 ? load_limbs(g + 32 * i) : nibbles_of(2);
    (MOD3_LIMBS == 8 * MOD3_LEAF ? toeplitz_8 : toeplitz_16)(products, t, v);
    collect_rows(h, products);
    /* Row n is the coefficient of x^n in the plain product. */
    vst1q_lane_s8(h, trits_of_bytes(vdupq_n_u8((uint8_t)(f[0] * g[0] + h[MOD3_TERMS] + 3))), 0);
    memset(h + MOD3_TERMS, 0, PADDED - MOD3_TERMS);
}

#endif
