/* Inversion in S2 by an addition chain (Itoh and Tsujii): 1/f = f^(2^(N-1) - 2).
 *
 * The work is done modulo x^N - 1, where squaring only permutes the bits. With b(k) = f^(2^k - 1),
 * b(j + k) = b(j)^(2^k) b(k), and the inverse is the square of b(N - 2). */
#include <string.h>

#include "avx2/ymm.h"
#include "poly.h"

enum { BINARY_LIMBS = (N + 127) / 128, BINARY_WORDS = 2 * BINARY_LIMBS };

/* Bits from N on are zero. */
typedef struct {
    uint64_t words[BINARY_WORDS];
} binary_poly;

INLINE void clear_high_bits(binary_poly *a)
{
    a->words[N / 64] &= (UINT64_C(1) << N % 64) - 1;
    for (int i = N / 64 + 1; i < BINARY_WORDS; i++)
        a->words[i] = 0;
}

INLINE __m128i sum_of_words(__m128i x)
{
    return _mm_xor_si128(x, _mm_srli_si128(x, 8));
}

/* a <- a*b. Each product of 128-bit limbs is three carry-less ones, by Karatsuba. */
static NOINLINE void binary_multiply(binary_poly *a, const binary_poly *b)
{
    __m128i x[BINARY_LIMBS][2], y[BINARY_LIMBS][2], carry = _mm_setzero_si128();
    uint64_t product[2 * BINARY_WORDS];
    UNROLL
    for (int i = 0; i < BINARY_LIMBS; i++) {
        x[i][1] = sum_of_words(x[i][0] = xmm_load(a->words + 2 * i));
        y[i][1] = sum_of_words(y[i][0] = xmm_load(b->words + 2 * i));
    }
    UNROLL
    for (int k = 0; k < 2 * BINARY_LIMBS; k++) {
        __m128i low = _mm_setzero_si128(), middle = low, high = low;
        UNROLL
        for (int i = 0; i < BINARY_LIMBS; i++) {
            if (i > k || k - i >= BINARY_LIMBS)
                continue;
            low ^= _mm_clmulepi64_si128(x[i][0], y[k - i][0], 0x00);
            middle ^= _mm_clmulepi64_si128(x[i][1], y[k - i][1], 0x00);
            high ^= _mm_clmulepi64_si128(x[i][0], y[k - i][0], 0x11);
        }
        middle ^= low ^ high;
        _mm_storeu_si128((void *)(product + 2 * k), carry ^ low ^ _mm_slli_si128(middle, 8));
        carry = high ^ _mm_srli_si128(middle, 8);
    }
    UNROLL
    for (int i = 0; i <= N / 64; i++)
        a->words[i] =
            product[i] ^ product[N / 64 + i] >> N % 64 ^ product[N / 64 + i + 1] << (64 - N % 64);
    clear_high_bits(a);
}

/* In: below 2N. */
INLINE __m256i position_mod_n(__m256i x)
{
    return _mm256_min_epu16(x, _mm256_sub_epi16(x, _mm256_set1_epi16(N)));
}

/* Sets bit i of out to bit i*stride mod N of a. With stride = 1/2^k, that is a^(2^k). The positions
 * are public, and byte shuffles gather 32 of them at a time. */
static NOINLINE void binary_permute(binary_poly *out, const binary_poly *a, int stride)
{
    /* In the order in which vpackuswb takes two vectors. */
    __m256i first = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23);
    first = _mm256_mullo_epi16(first, _mm256_set1_epi16((int16_t)stride));
    __m256i quotients = _mm256_mulhi_epu16(first, _mm256_set1_epi16(65536 / N));
    first = position_mod_n(
        _mm256_sub_epi16(first, _mm256_mullo_epi16(quotients, _mm256_set1_epi16(N))));
    __m256i eight_on = _mm256_set1_epi16((int16_t)(8 * stride % N));
    __m256i step = _mm256_set1_epi16((int16_t)(32 * stride % N)), seven = _mm256_set1_epi16(7);

    ROLLED
    for (int i = 0; i < PADDED / 32; i++) {
        __m256i second = position_mod_n(_mm256_add_epi16(first, eight_on));
        __m256i byte =
            _mm256_packus_epi16(_mm256_srli_epi16(first, 3), _mm256_srli_epi16(second, 3));
        __m256i bit = _mm256_shuffle_epi8(_mm256_set1_epi64x((int64_t)0x8040201008040201),
                                          _mm256_packus_epi16(first & seven, second & seven));
        __m256i gathered = _mm256_setzero_si256();
        UNROLL
        for (int limb = 0; limb < BINARY_LIMBS; limb++) {
            /* An index outside the limb saturates into the top bit, and so gives zero. */
            __m256i index = _mm256_adds_epu8(byte, _mm256_set1_epi8(0x70));
            gathered |= _mm256_shuffle_epi8(ymm_load_twice(a->words + 2 * limb), index);
            byte = _mm256_sub_epi8(byte, _mm256_set1_epi8(16));
        }
        int32_t bits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(gathered & bit, bit));
        memcpy((uint8_t *)out->words + 4 * i, &bits, sizeof bits);
        first = position_mod_n(_mm256_add_epi16(first, step));
    }
    clear_high_bits(out);
}

/* b <- b^(2^k) * factor, for stride = 1/2^k. */
static void binary_extend(binary_poly *b, int stride, const binary_poly *factor)
{
    binary_poly raised = {0};
    binary_permute(&raised, b, stride);
    binary_multiply(&raised, factor);
    *b = raised;
}

void s2_inv(uint16_t *h, const uint16_t *f)
{
    enum { HALF = (N + 1) / 2, TOP_BIT = N - 2 < 512 ? 256 : 512 };
    _Static_assert(N - 2 >= TOP_BIT && N - 2 < 2 * TOP_BIT, "the chain starts at the top bit");
    binary_poly input = {0}, b, inverse = {0};
    for (int i = 0; i < PADDED; i += 32) {
        __m256i signs = _mm256_packs_epi16(_mm256_slli_epi16(ymm_load(f + i), 15),
                                           _mm256_slli_epi16(ymm_load(f + i + 16), 15));
        int32_t bits = _mm256_movemask_epi8(_mm256_permute4x64_epi64(signs, 0xd8));
        memcpy((uint8_t *)input.words + i / 8, &bits, sizeof bits);
    }

    b = input;
    for (int bit = TOP_BIT / 2, stride = HALF; bit > 0; bit /= 2) {
        binary_extend(&b, stride, &b);
        stride = stride * stride % N;
        if ((N - 2) & bit) {
            binary_extend(&b, HALF, &input);
            stride = stride * HALF % N;
        }
    }
    binary_permute(&inverse, &b, HALF);

    /* Modulo Phi, a last coefficient of 1 flips the others. */
    uint16_t halves[8 * BINARY_LIMBS];
    uint16_t flip = (uint16_t)(0 - (inverse.words[(N - 1) / 64] >> (N - 1) % 64));
    memcpy(halves, inverse.words, sizeof halves);
    __m256i bits = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192,
                                     16384, INT16_MIN);
    for (int i = 0; i < PADDED; i += 16) {
        __m256i spread = _mm256_set1_epi16((int16_t)(halves[i / 16] ^ flip));
        ymm_store(h + i, _mm256_srli_epi16(_mm256_cmpeq_epi16(spread & bits, bits), 15));
    }
    memset(h + N, 0, (PADDED - N) * sizeof *h);
}
