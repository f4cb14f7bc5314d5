/* Multiplication modulo 3 and x^n - x - 1 or x^n - 1, with eight coefficients in each 32-bit limb
 * of an integer product. Define MOD3_TERMS as n, MOD3_CYCLIC, and PADDED first.
 *
 * The modulus makes f a Toeplitz matrix, which multiplies g by schoolbook on the limbs' values at
 * x = 16 and at x = -16. The sum and the difference of the two results separate the even and the
 * odd coefficients, which leaves each a whole byte (Harvey's two-point Kronecker substitution). One
 * vpmuldq thus does the work of 128 products of coefficients.
 */
#ifndef KEMRIG_AVX2_MOD3_PRODUCT_H
#define KEMRIG_AVX2_MOD3_PRODUCT_H

#include <string.h>

#include "avx2/ymm.h"
#include "mod3_table.h"

enum {
    /* Row i of the matrix gives coefficient i + MOD3_ROW_0 of the result. Those below 7 lack the
     * overlap from the limb before, and rows 1 to n are needed. */
    MOD3_ROW_0 = 6,
    MOD3_ROWS = ((MOD3_ROW_0 + MOD3_TERMS) / 64 + 1) * 8, /* limbs of the result */
    MOD3_RUN = MOD3_TERMS <= 704 ? 11 : 12, /* limb products that are summed at once */
    MOD3_RUNS = (MOD3_TERMS + 8 * MOD3_RUN - 1) / (8 * MOD3_RUN),
    MOD3_COLUMNS = (MOD3_RUN * MOD3_RUNS + 7) / 8 * 8,
    MOD3_DIAGONALS = MOD3_COLUMNS + MOD3_ROWS + 8, /* a load reaches past the last */
};

_Static_assert(MOD3_RUNS * 26 < 256, "the sums of all runs must fit in bytes");
_Static_assert(PADDED <= 8 * MOD3_COLUMNS && PADDED <= 8 * MOD3_ROWS,
               "the limbs must cover f and g");

/* Writes the values of `count` limbs at 16 and at -16. In: coefficients in {-1, 0, 1}. */
static NOINLINE void evaluate_limbs(int32_t *at_plus, int32_t *at_minus, const int8_t *trits,
                                    int count)
{
    __m256i weights = _mm256_set1_epi16(0x1001), one = _mm256_set1_epi8(1);
    for (int i = 0; i < count; i += 8) {
        __m256i first =
            _mm256_maddubs_epi16(_mm256_add_epi8(ymm_load(trits + 8 * i), one), weights);
        __m256i second =
            _mm256_maddubs_epi16(_mm256_add_epi8(ymm_load(trits + 8 * i + 32), one), weights);
        /* A nibble is its coefficient plus 1, and once complemented, 14 less it. */
        __m256i limbs = _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xd8);
        ymm_store(at_plus + i, _mm256_sub_epi32(limbs, _mm256_set1_epi8(0x11)));
        ymm_store(at_minus + i,
                  _mm256_sub_epi32(limbs ^ _mm256_set1_epi8(-16), _mm256_set1_epi8(-31)));
    }
}

/* Keeps each byte's residue. Out: at most 30, and at most 26 for bytes up to 198. */
INLINE __m256i add_nibbles(__m256i x)
{
    __m256i mask = _mm256_set1_epi8(15);
    return _mm256_add_epi8(x & mask, _mm256_srli_epi16(x, 4) & mask);
}

/* In: below 16. */
INLINE __m256i trits_of_nibbles(__m256i x)
{
    return _mm256_shuffle_epi8(ymm_load_twice(mod3_of_nibble), x);
}

/* A vector for each eight limbs of the result and each parity of a limb. */
typedef __m256i limb_rows[MOD3_ROWS / 8][2];

/* Row k is the sum over j < MOD3_RUN of t[k - j] * v[j]. v stays in registers. */
static NOINLINE void run_of_products(limb_rows sums, const int32_t *t, const int32_t *v)
{
    __m256i limbs[MOD3_RUN];
    UNROLL
    for (int j = 0; j < MOD3_RUN; j++)
        limbs[j] = _mm256_set1_epi32(v[j]);
    ROLLED
    for (int k = 0; k < MOD3_ROWS / 8; k++, t += 8) {
        __m256i diagonals = ymm_load(t + 1), even = _mm256_setzero_si256(), odd = even;
        UNROLL
        for (int j = 0; j < MOD3_RUN; j++) {
            odd = _mm256_add_epi64(odd, _mm256_mul_epi32(diagonals, limbs[j]));
            YMM_PIN(odd);
            diagonals = ymm_load(t - j);
            YMM_PIN(diagonals);
            even = _mm256_add_epi64(even, _mm256_mul_epi32(diagonals, limbs[j]));
            YMM_PIN(even);
        }
        sums[k][0] = even;
        sums[k][1] = odd;
    }
}

/* Adds a run's even and odd coefficients to their bytes. Each is within +-96, and the offset adds
 * 0x66 to it, a multiple of 3 that keeps every byte from borrowing or carrying. */
INLINE void add_run(limb_rows bytes[2], limb_rows at_plus, limb_rows at_minus)
{
    for (int k = 0; k < MOD3_ROWS / 8; k++) {
        UNROLL
        for (int i = 0; i < 2; i++) {
            __m256i raised = _mm256_add_epi64(at_plus[k][i], _mm256_set1_epi8(-52));
            __m256i even = _mm256_srli_epi64(_mm256_add_epi64(raised, at_minus[k][i]), 1);
            __m256i odd = _mm256_srli_epi64(_mm256_sub_epi64(raised, at_minus[k][i]), 5);
            bytes[0][k][i] = _mm256_add_epi8(bytes[0][k][i], add_nibbles(even));
            bytes[1][k][i] = _mm256_add_epi8(bytes[1][k][i], add_nibbles(odd));
        }
    }
}

/* Writes 8 * MOD3_ROWS coefficients. A product of limbs has 15, so neighbours overlap. */
INLINE void collect_rows(int8_t *rows, limb_rows bytes[2])
{
    __m256i carried[2] = {_mm256_setzero_si256(), _mm256_setzero_si256()}, trits[2];
    ROLLED
    for (int k = 0; k < MOD3_ROWS / 8; k++, rows += 64) {
        UNROLL
        for (int parity = 0; parity < 2; parity++) {
            __m256i a = add_nibbles(bytes[parity][k][0]), b = add_nibbles(bytes[parity][k][1]);
            __m256i turned =
                _mm256_permutevar8x32_epi32(b, _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
            __m256i sum = _mm256_add_epi8(a, _mm256_blend_epi32(turned, carried[parity], 1));
            carried[parity] = turned;
            trits[parity] = trits_of_nibbles(add_nibbles(add_nibbles(sum)));
        }
        __m256i low = _mm256_unpacklo_epi8(trits[0], trits[1]);
        __m256i high = _mm256_unpackhi_epi8(trits[0], trits[1]);
        ymm_store(rows, _mm256_permute2x128_si256(low, high, 0x20));
        ymm_store(rows + 32, _mm256_permute2x128_si256(low, high, 0x31));
    }
}

static NOINLINE void toeplitz_limbs(int8_t *rows, int32_t t[2][MOD3_DIAGONALS],
                                    int32_t v[2][MOD3_COLUMNS])
{
    limb_rows bytes[2] = {0}, at_plus, at_minus;
    ROLLED
    for (int j = 0; j < MOD3_RUN * MOD3_RUNS; j += MOD3_RUN) {
        run_of_products(at_plus, t[0] + MOD3_COLUMNS - j, v[0] + j);
        run_of_products(at_minus, t[1] + MOD3_COLUMNS - j, v[1] + j);
        add_run(bytes, at_plus, at_minus);
    }
    collect_rows(rows, bytes);
}

/* In: within +-2. */
INLINE int8_t centred_trit(int x)
{
    return (int8_t)_mm256_cvtsi256_si32(trits_of_nibbles(_mm256_set1_epi8((int8_t)(x + 3))));
}

/* For i > 0, coefficient i of the product is the sum of d[i - j] * g[j], where d[k] is
 * f[k] + f[k + n], plus f[k + n - 1] unless cyclic, with f zero outside its n coefficients. */
INLINE void toeplitz_diagonals(int8_t *d, const int8_t *f)
{
    memcpy(d, f, MOD3_TERMS);
    for (int i = 0; i < MOD3_TERMS - 1; i += 32) {
        int at = i < MOD3_TERMS - 33 ? i : MOD3_TERMS - 33;
        __m256i x = ymm_load(f + at + 1);
        if (!MOD3_CYCLIC)
            x = trits_of_nibbles(
                _mm256_add_epi8(_mm256_add_epi8(x, ymm_load(f + at)), _mm256_set1_epi8(3)));
        ymm_store(d + at + 1 - MOD3_TERMS, x);
    }
    if (!MOD3_CYCLIC)
        d[0] = centred_trit(f[0] + f[MOD3_TERMS - 1]);
}

/* h = f*g, on arrays of PADDED coefficients in {-1, 0, 1} whose padding is zero. */
INLINE void mod3_product(int8_t *h, const int8_t *f, const int8_t *g)
{
    int8_t trits[8 * MOD3_DIAGONALS] ALIGNED = {0};
    int32_t t[2][MOD3_DIAGONALS] ALIGNED, v[2][MOD3_COLUMNS] ALIGNED;
    memcpy(trits, g, PADDED);
    evaluate_limbs(v[0], v[1], trits, MOD3_COLUMNS);
    memset(trits, 0, PADDED);
    toeplitz_diagonals(trits + 8 * MOD3_COLUMNS + MOD3_ROW_0, f);
    evaluate_limbs(t[0], t[1], trits, MOD3_DIAGONALS);

    int8_t *rows = trits + MOD3_ROW_0;
    toeplitz_limbs(trits, t, v);
    memcpy(h, rows, PADDED);
    /* Row n is the coefficient of x^n in the plain product. */
    h[0] = centred_trit(f[0] * g[0] + rows[MOD3_TERMS]);
    memset(h + MOD3_TERMS, 0, PADDED - MOD3_TERMS);
}

#endif
