/* The NTT in two passes over memory, each with its layers merged in eight registers:
 *
 *   Zq[X]/(X^256 + 1)
 *   -> 8 rings Zq[X]/(X^32 - z)       layers 1 to 3, across vectors that lie 32 coefficients apart
 *   -> 32 rings Zq[X]/(X^8 - z)       layers 4 and 5, across the four vectors of each ring
 *   -> 128 rings Zq[X]/(X^2 - z)      layers 6 and 7, across the same four, transposed
 *
 * A forward layer adds less than Q to the bound, so nothing is reduced before the end. An inverse
 * layer doubles it, so some sums are reduced between the passes. tools/ranges proves both. */
#include "field.h"
#include "neon/ntt_tables.h"

/* (a, b) <- (a + w*b, a - w*b) on vectors `distance` apart, with a twiddle for each group. */
INLINE void ntt_layer(int16x8_t v[8], size_t distance, const twiddle *w)
{
    UNROLL
    for (size_t start = 0; start < 8; start += 2 * distance, w++) {
        UNROLL
        for (size_t i = start; i < start + distance; i++) {
            int16x8_t product = field_mul(v[i + distance], *w);
            v[i + distance] = vsubq_s16(v[i], product);
            v[i] = vaddq_s16(v[i], product);
        }
    }
}

/* (a, b) <- (a + b, w*(a - b)), likewise. */
INLINE void ntt_inverse_layer(int16x8_t v[8], size_t distance, const twiddle *w)
{
    UNROLL
    for (size_t start = 0; start < 8; start += 2 * distance, w++) {
        UNROLL
        for (size_t i = start; i < start + distance; i++) {
            int16x8_t difference = vsubq_s16(v[i], v[i + distance]);
            v[i] = vaddq_s16(v[i], v[i + distance]);
            v[i + distance] = field_mul(difference, *w);
        }
    }
}

/* Within each four vectors, exchanges pair j of coefficients of v[i] with pair i of v[j]. */
INLINE void ntt_transpose_pairs(int16x8_t v[8])
{
    UNROLL
    for (size_t round = 0; round < 2; round++) {
        UNROLL
        for (int16x8_t *four = v; four < v + 8; four += 4) {
            int32x4_t a = vreinterpretq_s32_s16(four[0]), b = vreinterpretq_s32_s16(four[1]);
            int32x4_t c = vreinterpretq_s32_s16(four[2]), d = vreinterpretq_s32_s16(four[3]);
            four[0] = vreinterpretq_s16_s32(vuzp1q_s32(a, b));
            four[1] = vreinterpretq_s16_s32(vuzp1q_s32(c, d));
            four[2] = vreinterpretq_s16_s32(vuzp2q_s32(a, b));
            four[3] = vreinterpretq_s16_s32(vuzp2q_s32(c, d));
        }
    }
}

INLINE void ntt_load(int16x8_t v[8], const int16_t *c, size_t stride)
{
    UNROLL
    for (size_t i = 0; i < 8; i++)
        v[i] = vld1q_s16(c + stride * i);
}

INLINE void ntt_store(int16_t *c, size_t stride, const int16x8_t v[8])
{
    UNROLL
    for (size_t i = 0; i < 8; i++)
        vst1q_s16(c + stride * i, v[i]);
}

void ntt(poly *f)
{
    int16x8_t v[8];
    ROLLED
    for (size_t column = 0; column < 4; column++) {
        ntt_load(v, f->c + 8 * column, 32);
        ntt_layer(v, 4, ntt_outer);
        ntt_layer(v, 2, ntt_outer + 1);
        ntt_layer(v, 1, ntt_outer + 3);
        ntt_store(f->c + 8 * column, 32, v);
    }
    ROLLED
    for (size_t block = 0; block < 4; block++) {
        const twiddle *w = ntt_inner[block];
        ntt_load(v, f->c + 64 * block, 8);
        ntt_layer(v, 2, w);
        ntt_layer(v, 1, w + 2);
        ntt_transpose_pairs(v);
        ntt_layer(v, 2, w + 6);
        ntt_layer(v, 1, w + 8);
        UNROLL
        for (size_t i = 0; i < 8; i++)
            v[i] = field_centre(v[i]);
        ntt_transpose_pairs(v);
        ntt_store(f->c + 64 * block, 8, v);
    }
}

void ntt_inverse(poly *f)
{
    int16x8_t v[8];
    ROLLED
    for (size_t block = 0; block < 4; block++) {
        const twiddle *w = ntt_inverse_inner[block];
        ntt_load(v, f->c + 64 * block, 8);
        ntt_transpose_pairs(v);
        ntt_inverse_layer(v, 1, w + 8);
        ntt_inverse_layer(v, 2, w + 6);
        ntt_transpose_pairs(v);
        ntt_inverse_layer(v, 1, w + 2);
        ntt_inverse_layer(v, 2, w);
        UNROLL
        for (size_t i = 0; i < 8; i += 4) /* these can hold sums of 16 */
            v[i] = field_centre(v[i]);
        ntt_store(f->c + 64 * block, 8, v);
    }
    ROLLED
    for (size_t column = 0; column < 4; column++) {
        ntt_load(v, f->c + 8 * column, 32);
        ntt_inverse_layer(v, 1, ntt_inverse_outer + 3);
        ntt_inverse_layer(v, 2, ntt_inverse_outer + 1);
        ntt_inverse_layer(v, 4, ntt_inverse_outer); /* its twiddle includes 1/128 */
        UNROLL
        for (size_t i = 0; i < 8; i++)
            v[i] = field_centre(i < 4 ? field_mul(v[i], ntt_one_over_128) : v[i]);
        ntt_store(f->c + 8 * column, 32, v);
    }
}
