/* Products modulo x^8 - w. a*b is the sum of b_k (x^k a), and each x^k a is eight adjacent lanes of
 * the pair (w a, a). Two products share these shifts, and a factor x costs nothing. */
#include <stddef.h>

#include "neon/jump_tables.h"
#include "simd/jump.h"

typedef struct {
    int16x8_t wrapped, plain;
} jump_residue;

/* a, as a residue at the point with this index. */
INLINE jump_residue residue_at(int16x8_t a, ptrdiff_t point)
{
    int16x4_t w = vld1_s16(jump_points + 2 * point);
    int16x8_t quotient = vqrdmulhq_lane_s16(a, w, 1);
    return (jump_residue){vmlsq_s16(vmulq_lane_s16(a, w, 0), quotient, modulus()), a};
}

/* x^k a, for 0 <= k <= 8. */
INLINE int16x8_t residue_shifted(jump_residue a, int k)
{
    switch (k) {
    case 0:
        return a.plain;
    case 1:
        return vextq_s16(a.wrapped, a.plain, 7);
    case 2:
        return vextq_s16(a.wrapped, a.plain, 6);
    case 3:
        return vextq_s16(a.wrapped, a.plain, 5);
    case 4:
        return vextq_s16(a.wrapped, a.plain, 4);
    case 5:
        return vextq_s16(a.wrapped, a.plain, 3);
    case 6:
        return vextq_s16(a.wrapped, a.plain, 2);
    case 7:
        return vextq_s16(a.wrapped, a.plain, 1);
    default:
        return a.wrapped;
    }
}

/* Keeps GCC from starting so many terms at once that it spills them. */
INLINE void jump_fence(void)
{
#ifdef __aarch64__
    __asm__ volatile("");
#endif
}

/* out[row * stride] = the sum of columns[2t + row] * shared[t], at each point. The factor x goes
 * with the first term if x_first, and otherwise with the first row. Each w a is started one term
 * early, which hides its latency. */
INLINE void sum_residue_products(int16x8_t *out, ptrdiff_t stride, const int16x8_t *columns,
                                 const int16x8_t *shared, int terms, ptrdiff_t points, int x_first)
{
    jump_residue a = residue_at(shared[0], 0);
    ROLLED
    for (ptrdiff_t i = 0; i < points; i++) {
        wide_sum sums[2] = {0};
        UNROLL
        for (int t = 0; t < terms; t++) {
            ptrdiff_t later = i + 1 < points ? i + 1 : i;
            jump_residue next = t + 1 < terms ? residue_at(shared[(t + 1) * points + i], i)
                                              : residue_at(shared[later], later);
            const int16x8_t *b = columns + 2 * t * points + i;
            int x0 = !x_first || t == 0, x1 = x_first && t == 0;
            UNROLL
            for (int k = 0; k < 8; k++) {
                sums[0] = wide_mla_lane(sums[0], t + k == 0, residue_shifted(a, k + x0), b[0], k);
                sums[1] =
                    wide_mla_lane(sums[1], t + k == 0, residue_shifted(a, k + x1), b[points], k);
            }
            a = next;
            if (t % 2 && t + 1 < terms)
                jump_fence();
        }
        out[i] = wide_narrow(sums[0]);
        out[stride + i] = wide_narrow(sums[1]);
    }
}

NOINLINE void jump_update(int16x8_t *out, int stride, const int16x8_t *matrix,
                          const int16x8_t *column, int points)
{
    sum_residue_products(out, stride, matrix, column, 2, points, 1);
}

NOINLINE void jump_apply(int16x8_t *out, const int16x8_t *columns, const int16x8_t *duals,
                         int terms, int points)
{
    /* One copy for each count, with its terms unrolled. */
    UNROLL
    for (int known = 1; known <= JUMP_LIMBS; known++)
        if (terms == known)
            sum_residue_products(out, points, columns, duals, known, points, 0);
}
