/* Multiplication in R3, with eight coefficients in each 32-bit limb of an integer product.
 *
 *   modulo x^P - x - 1    a Toeplitz matrix made from f, times the vector g
 *   Karatsuba, transposed three half-size Toeplitz products a level, with operands reduced modulo 3
 *   R3_LEAF limbs         schoolbook on the limbs' values at x = 16 and at x = -16
 *
 * The sum and the difference of the two values separate the even and the odd coefficients, which
 * leaves each a whole byte (Harvey's two-point Kronecker substitution). One smlal thus does the
 * work of 64 products of coefficients.
 *
 * A limb holds coefficient + 2 in each nibble. A product of limbs has 15 coefficients, and is kept
 * as eight bytes for the even ones and eight for the odd, each only congruent modulo 3.
 */
#include <arm_neon.h>
#include <string.h>

#include "compiler.h"
#include "poly.h"

enum {
    /* Row i of the matrix is coefficient i + R3_ROW_0 of the result. Coefficients below 7 lack the
     * overlap from the limb before, and rows 1 to P are needed. */
    R3_ROW_0 = 6,
    R3_NEEDED = (R3_ROW_0 + P) / 8 + 1,
    R3_LEAF = R3_NEEDED > 96 && R3_NEEDED <= 128 ? 8 : 12,
    R3_LIMBS = R3_LEAF * (R3_NEEDED > 96 ? 16 : 8),
};

_Static_assert(R3_NEEDED <= R3_LIMBS && PADDED <= 8 * R3_LIMBS, "the limbs must cover every row");

/* Two neighbouring products of limbs. */
typedef struct {
    uint8x16_t even, odd;
} limb_products;

/* Keeps each byte's residue modulo 3. Out: at most 30. */
INLINE uint8x16_t add_nibbles(uint8x16_t x)
{
    return vsraq_n_u8(vandq_u8(x, vdupq_n_u8(15)), x, 4);
}

/* Keeps each nibble's residue modulo 3. Takes 1..6 to 1..3, and 7 to 4. */
INLINE uint32x4_t carry_around(uint32x4_t x)
{
    uint32x4_t fours = vandq_u32(x, vdupq_n_u32(0x44444444));
    return vsraq_n_u32(veorq_u32(x, fours), fours, 2);
}

INLINE uint32x4_t add_limbs(uint32x4_t a, uint32x4_t b)
{
    return carry_around(carry_around(vaddq_u32(vaddq_u32(a, b), vdupq_n_u32(0x11111111))));
}

INLINE uint32x4_t subtract_limbs(uint32x4_t a, uint32x4_t b)
{
    return carry_around(carry_around(vsubq_u32(vaddq_u32(a, vdupq_n_u32(0x55555555)), b)));
}

INLINE uint32x4_t negate_limbs(uint32x4_t a)
{
    return vsubq_u32(vdupq_n_u32(0x44444444), a);
}

/* The value at x = sign * 16. Complementing a nibble negates its coefficient, and adds 11. */
INLINE int32x4_t evaluate_limbs(uint32x4_t a, int sign)
{
    if (sign < 0)
        a = veorq_u32(a, vdupq_n_u32(0xf0f0f0f0));
    return vreinterpretq_s32_u32(vsubq_u32(a, vdupq_n_u32(sign < 0 ? 0xd2d2d2d2 : 0x22222222)));
}

/* sum + (low or high half of t) * v[lane]; without sum if first. */
#define LIMB_MLA(lane)                                                                            \
    (first  ? high ? vmull_high_laneq_s32(t, v, lane) : vmull_laneq_s32(vget_low_s32(t), v, lane) \
      : high ? vmlal_high_laneq_s32(sum, t, v, lane)                                              \
            : vmlal_laneq_s32(sum, vget_low_s32(t), v, lane))

INLINE int64x2_t limb_mla(int64x2_t sum, int32x4_t t, int high, int32x4_t v, int lane, int first)
{
    return lane == 0   ? LIMB_MLA(0)
           : lane == 1 ? LIMB_MLA(1)
           : lane == 2 ? LIMB_MLA(2)
                       : LIMB_MLA(3);
}

/* The leaf's product at x = sign * 16. */
INLINE void leaf_values(int64x2_t *sums, const uint32x4_t *t, const uint32x4_t *v, int sign)
{
    int32x4_t diagonals[2][R3_LEAF / 2]; /* from limb 0, and from limb 1 */
    UNROLL
    for (int i = 0; i < R3_LEAF / 2; i++)
        diagonals[0][i] = evaluate_limbs(t[i], sign);
    UNROLL
    for (int i = 0; i < R3_LEAF / 2; i++)
        diagonals[1][i] = vextq_s32(diagonals[0][i], diagonals[0][i + (i + 1 < R3_LEAF / 2)], 1);
    UNROLL
    for (int j = 0; j < R3_LEAF; j++) {
        int32x4_t column = evaluate_limbs(v[j / 4], sign);
        UNROLL
        for (int k = 0; k < R3_LEAF / 2; k++) {
            int i = R3_LEAF + 2 * k - j;
            sums[k] = limb_mla(sums[k], diagonals[i & 1][i / 4], i & 2, column, j & 3, j == 0);
        }
    }
}

/* Each toeplitz function, on n limbs, sets out[k] to the sum over j < n of t[n + k - j] * v[j].
 * Here every coefficient is within +-96, so adding 0x66, a multiple of 3, makes it a byte.
 * Out: at most 26. */
static NOINLINE void toeplitz_leaf(limb_products *out, const uint32x4_t *t, const uint32x4_t *v)
{
    int64x2_t plus[R3_LEAF / 2] = {0}, minus[R3_LEAF / 2] = {0};
    leaf_values(plus, t, v, 1);
    leaf_values(minus, t, v, -1);
    UNROLL
    for (int k = 0; k < R3_LEAF / 2; k++) {
        uint64x2_t a = vaddq_u64(vreinterpretq_u64_s64(plus[k]), vdupq_n_u64(0xcccccccccccccccc));
        uint64x2_t b = vreinterpretq_u64_s64(minus[k]);
        out[k].even = add_nibbles(vreinterpretq_u8_u64(vshrq_n_u64(vaddq_u64(a, b), 1)));
        out[k].odd = add_nibbles(vreinterpretq_u8_u64(vshrq_n_u64(vsubq_u64(a, b), 5)));
    }
}

typedef void toeplitz_product(limb_products *out, const uint32x4_t *t, const uint32x4_t *v);

/* (B A; C B)(v0; v1) = (B(v0 + v1) - (B - A)v1; B(v0 + v1) + (C - B)v0), on limbs limbs.
 * The differences overlap, and are computed as one. The bound on the bytes doubles. */
INLINE void toeplitz_split(limb_products *out, const uint32x4_t *t, const uint32x4_t *v, int limbs,
                           toeplitz_product *half, uint32x4_t *scratch, limb_products *shared)
{
    int n = limbs / 8; /* vectors in half of v */
    uint32x4_t *differences = scratch, *sum = scratch + 3 * n, *negated = scratch + 4 * n;
    UNROLL
    for (int i = 0; i < n; i++) {
        UNROLL
        for (int j = i; j < 3 * n; j += n)
            differences[j] = subtract_limbs(t[j + n], t[j]);
        sum[i] = add_limbs(v[i], v[n + i]);
        negated[i] = negate_limbs(v[n + i]);
    }
    half(shared, t + n, sum);
    half(out, differences, negated);
    half(out + 2 * n, differences + n, v);
    for (int k = 0; k < 2 * n; k++) {
        UNROLL
        for (int j = k; j < k + 4 * n; j += 2 * n) {
            limb_products a = out[j], b = shared[k];
            if (limbs > 8 * R3_LEAF) {
                a = (limb_products){add_nibbles(a.even), add_nibbles(a.odd)}; /* 30 + 208 fits */
            }
            out[j] = (limb_products){vaddq_u8(a.even, b.even), vaddq_u8(a.odd, b.odd)};
        }
    }
}

#define TOEPLITZ_LEVEL(name, leaves, half)                                                  \
    static NOINLINE void name(limb_products *out, const uint32x4_t *t, const uint32x4_t *v) \
    {                                                                                       \
        uint32x4_t scratch[5 * (leaves) * R3_LEAF / 8];                                     \
        limb_products shared[(leaves) * R3_LEAF / 4];                                       \
        toeplitz_split(out, t, v, (leaves) * R3_LEAF, half, scratch, shared);               \
    }

TOEPLITZ_LEVEL(toeplitz_2, 2, toeplitz_leaf)
TOEPLITZ_LEVEL(toeplitz_4, 4, toeplitz_2)
TOEPLITZ_LEVEL(toeplitz_8, 8, toeplitz_4)
TOEPLITZ_LEVEL(toeplitz_16, 16, toeplitz_8)

/* In: within +-2. Out: small. */
INLINE int8x16_t centre_trits(int8x16_t x)
{
    int8x16_t clamped = vmaxq_s8(vminq_s8(x, vdupq_n_s8(1)), vdupq_n_s8(-1));
    return vmlsq_s8(x, vsubq_s8(x, clamped), vdupq_n_s8(3));
}

INLINE uint32x4_t pack_limbs(const int8_t *trits)
{
    int8x16x2_t t = vld2q_s8(trits);
    int8x16_t sum = vaddq_s8(vshlq_n_s8(t.val[1], 4), vaddq_s8(t.val[0], vdupq_n_s8(0x22)));
    return vreinterpretq_u32_s8(sum);
}

/* For i > 0, coefficient i of the product is the sum of d[i - j] * g[j], where
 * d[k] = f[k] + f[k + P] + f[k + P - 1], with f zero outside its P coefficients. */
static NOINLINE void toeplitz_diagonals(uint32x4_t *t, const int8_t *f)
{
    int8_t trits[16 * R3_LIMBS + 16] ALIGNED = {0};
    int8_t *d = trits + 8 * R3_LIMBS + R3_ROW_0;
    for (int i = 0; i < PADDED; i += 16)
        vst1q_s8(d + i, vld1q_s8(f + i));
    int8x16_t above = vld1q_s8(f);
    for (int i = 0; i < P; i += 16) {
        int at = i < P - 16 ? i : P - 16;
        above = at == P - 16 ? vextq_s8(vld1q_s8(f + at), vld1q_s8(f), 1) : vld1q_s8(f + at + 1);
        vst1q_s8(d + 1 - P + at, centre_trits(vaddq_s8(vld1q_s8(f + at), above)));
    }
    for (int i = 0; i < R3_LIMBS / 2; i++)
        t[i] = pack_limbs(trits + 32 * i);
}

/* In: at most 60. Out: small. */
INLINE int8x16_t residue_of_bytes(uint8x16_t x)
{
    static const int8_t residues[16] = {0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0};
    x = add_nibbles(x);
    return vqtbl1q_s8(vld1q_s8(residues), vminq_u8(x, vsubq_u8(x, vdupq_n_u8(15))));
}

/* Adds the low halves of four products to the high halves of those one place before. */
INLINE int8x16_t overlap_products(uint32x4_t *carried, uint8x16_t first, uint8x16_t second)
{
    uint32x4_t a = vreinterpretq_u32_u8(add_nibbles(first));
    uint32x4_t b = vreinterpretq_u32_u8(add_nibbles(second));
    uint32x4_t high = vuzp2q_u32(a, b);
    uint32x4_t sum = vaddq_u32(vuzp1q_u32(a, b), vextq_u32(*carried, high, 3));
    *carried = high;
    return residue_of_bytes(vreinterpretq_u8_u32(sum));
}

static NOINLINE void collect_rows(int8_t *h, const limb_products *products, int8_t f0_g0)
{
    int8_t trits[8 * R3_LIMBS] ALIGNED;
    uint32x4_t even = vdupq_n_u32(0), odd = even;
    for (int i = 0; i < (R3_NEEDED + 3) / 4; i++) {
        const limb_products *four = products + 2 * i;
        int8x16x2_t t = {{overlap_products(&even, four[0].even, four[1].even),
                          overlap_products(&odd, four[0].odd, four[1].odd)}};
        vst2q_s8(trits + 32 * i, t);
    }
    memcpy(h, trits + R3_ROW_0, P);
    memset(h + P, 0, PADDED - P);
    /* Row P is the coefficient of x^P in the plain product. */
    vst1q_lane_s8(h, centre_trits(vdupq_n_s8((int8_t)(f0_g0 + trits[R3_ROW_0 + P]))), 0);
}

void r3_mul(int8_t *h, const int8_t *f, const int8_t *g)
{
    uint32x4_t t[R3_LIMBS / 2], v[R3_LIMBS / 4];
    limb_products products[R3_LIMBS / 2];
    toeplitz_diagonals(t, f);
    for (int i = 0; i < R3_LIMBS / 4; i++)
        v[i] = i < PADDED / 32 ? pack_limbs(g + 32 * i) : vdupq_n_u32(0x22222222);
    (R3_LIMBS == 8 * R3_LEAF ? toeplitz_8 : toeplitz_16)(products, t, v);
    collect_rows(h, products, (int8_t)(f[0] * g[0]));
}
