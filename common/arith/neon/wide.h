/* Products of 16-bit lanes, summed in 32 bits. */
#ifndef KEMRIG_NEON_WIDE_H
#define KEMRIG_NEON_WIDE_H

#include <arm_neon.h>

#include "compiler.h"

/* Eight 32-bit sums. */
typedef struct {
    int32x4_t low, high;
} wide_sum;

INLINE wide_sum wide_mul(int16x8_t a, int16x8_t b)
{
    return (wide_sum){vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)};
}

INLINE wide_sum wide_mla(wide_sum sum, int16x8_t a, int16x8_t b)
{
    return (wide_sum){vmlal_s16(sum.low, vget_low_s16(a), vget_low_s16(b)),
                      vmlal_high_s16(sum.high, a, b)};
}

INLINE wide_sum wide_mls(wide_sum sum, int16x8_t a, int16x8_t b)
{
    return (wide_sum){vmlsl_s16(sum.low, vget_low_s16(a), vget_low_s16(b)),
                      vmlsl_high_s16(sum.high, a, b)};
}

#endif
