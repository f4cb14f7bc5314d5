/* Eight size-8 products at once: vector i holds coefficient i, and each lane has its own ring.
 *
 * Each function sets c = a*b/2^16, summing in 32 bits and ending with a Montgomery reduction.
 * c overlaps neither operand. A and B bound a and b, and M < Q bounds a barrett_mul. A sum S must
 * stay below 2^31 - 2^15 Q, and gives a coefficient within S/2^16 + Q/2.
 */
#ifndef NTRUPRIME_NEON_PRODUCT8_H
#define NTRUPRIME_NEON_PRODUCT8_H

#include "bruun.h"
#include "mod16.h"
#include "neon/wide.h"

INLINE int16x8_t wide_reduce(wide_sum sum)
{
    return montgomery_reduce(sum.low, sum.high);
}

/* Coefficient k < 15 of the plain product. */
INLINE wide_sum product8_plain(const int16x8_t a[8], const int16x8_t b[8], int k)
{
    int first = k < 8 ? 0 : k - 7;
    wide_sum sum = wide_mul(a[first], b[k - first]);
    UNROLL
    for (int i = 1; i < 8; i++)
        if (i > first && i <= k)
            sum = wide_mla(sum, a[i], b[k - i]);
    return sum;
}

/* Modulo x^8 - s. S = 8 A max(B, M). */
INLINE void product8_binomial(int16x8_t c[8], const int16x8_t a[8], const int16x8_t b[8],
                              lane_factor s)
{
    int16x8_t wrapped[8];
    UNROLL
    for (int k = 7; k >= 0; k--) {
        wide_sum sum = product8_plain(a, b, k);
        UNROLL
        for (int i = 1; i < 8; i++)
            if (i > k)
                sum = wide_mla(sum, a[i], wrapped[8 + k - i]);
        c[k] = wide_reduce(sum);
        if (k > 0)
            wrapped[k] = lane_factor_mul(b[k], s);
    }
}

/* Modulo x^8 + alpha x^4 + beta, given alpha 2^16 and beta 2^16, centred modulo Q. The seven top
 * coefficients are reduced, highest first, and carried down. S = 8 A B + 2 HALF_Q (S/2^16 + Q/2).
 */
INLINE void product8_trinomial(int16x8_t c[8], const int16x8_t a[8], const int16x8_t b[8],
                               int16x8_t alpha_montgomery, int16x8_t beta_montgomery)
{
    int16x8_t reduced[15];
    UNROLL
    for (int k = 14; k >= 0; k--) {
        wide_sum sum = product8_plain(a, b, k);
        if (k + 8 < 15)
            sum = wide_mls(sum, reduced[k + 8], beta_montgomery);
        if (k >= 4 && k + 4 < 15)
            sum = wide_mls(sum, reduced[k + 4], alpha_montgomery);
        reduced[k] = wide_reduce(sum);
        if (k < 8)
            c[k] = reduced[k];
    }
}

/* Modulo x^8 + alpha x^4 + 1. S = 8 A (B + M).
 * Coefficient k >= 4 of x^i b is t[k - i + 3], and coefficient k < 4 is b[k - i] or, once that has
 * wrapped, -t[k - i + 11]. */
INLINE void product8_unit_trinomial(int16x8_t c[8], const int16x8_t a[8], const int16x8_t b[8],
                                    lane_factor alpha)
{
    int16x8_t t[11];
    UNROLL
    for (int j = 10; j >= 0; j--) {
        if (j >= 7)
            t[j] = b[j - 3];
        else
            t[j] = barrett_mls(j >= 3 ? b[j - 3] : vnegq_s16(t[j + 8]), t[j + 4], alpha.w,
                               alpha.scaled);
    }
    UNROLL
    for (int k = 0; k < 8; k++) {
        wide_sum sum = wide_mul(a[0], b[k]);
        UNROLL
        for (int i = 1; i < 8; i++) {
            if (k >= 4)
                sum = wide_mla(sum, a[i], t[k - i + 3]);
            else if (i <= k)
                sum = wide_mla(sum, a[i], b[k - i]);
            else
                sum = wide_mls(sum, a[i], t[k - i + 11]);
        }
        c[k] = wide_reduce(sum);
    }
}

#endif
