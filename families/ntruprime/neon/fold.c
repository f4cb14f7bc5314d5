#include "fold.h"

#include "mod16.h"

enum { FOLD_WHOLE = P / 8 * 8 }; /* coefficients in vectors that hold no padding */

/* x^(P + i) = x^(i + 1) + x^i, so the top half is added twice, once moved up by one place. */
INLINE int16x8_t fold_vector(const int16_t *product, int16x8_t *previous_top)
{
    int16x8_t top = vld1q_s16(product + P);
    int16x8_t moved = vextq_s16(*previous_top, top, 7);
    *previous_top = top;
    return barrett_centre(vaddq_s16(vaddq_s16(vld1q_s16(product), top), moved));
}

NOINLINE void rq_fold(int16_t *h, const int16_t *product)
{
    const int16x8_t zero = vdupq_n_s16(0);
    int16x8_t top = zero;
    for (int i = 0; i < FOLD_WHOLE; i += 8)
        vst1q_s16(h + i, fold_vector(product + i, &top));

    /* Shifting the last coefficients to the top lanes and back clears the padding. */
    int16x8_t last = vextq_s16(zero, fold_vector(product + FOLD_WHOLE, &top), P % 8);
    vst1q_s16(h + FOLD_WHOLE, vextq_s16(last, zero, 8 - P % 8));
    for (int i = FOLD_WHOLE + 8; i < PADDED; i += 8)
        vst1q_s16(h + i, zero);
}
