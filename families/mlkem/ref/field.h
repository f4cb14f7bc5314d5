/* Arithmetic modulo Q. A division instruction would take a time that depends on its operand. */
#ifndef MLKEM_REF_FIELD_H
#define MLKEM_REF_FIELD_H

#include "poly.h"

/* round(x / Q), exactly, for |x| < 2^29. The estimate is within 2^-14 of x / Q, which is never
 * within 1/(2Q) of a tie. */
INLINE int32_t nearest_quotient(int32_t x)
{
    enum { RECIPROCAL = (((int64_t)1 << 42) + HALF_Q) / Q };
    return (int32_t)(((int64_t)x * RECIPROCAL + ((int64_t)1 << 41)) >> 42);
}

/* x mod Q, within +-HALF_Q, for |x| < 2^29. */
INLINE int16_t centred(int32_t x)
{
    return (int16_t)(x - Q * nearest_quotient(x));
}

#endif
