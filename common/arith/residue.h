/* Centred residues in portable C. A division would take a time that depends on its operand. */
#ifndef KEMRIG_RESIDUE_H
#define KEMRIG_RESIDUE_H

#include <stdint.h>

#include "compiler.h"

/* reciprocal = round(2^shift / value). Rounding x * reciprocal / 2^shift then gives the integer
 * nearest to x / value whenever |x| < 2^shift / value. */
typedef struct {
    int32_t value, reciprocal;
    int shift;
} modulus_t;

#define MODULUS(value, shift) \
    ((modulus_t){value, (int32_t)(((INT64_C(1) << (shift)) + (value) / 2) / (value)), shift})
#define MOD_Q \
    MODULUS(Q, Q < 1 << 12 ? 42 : 43) /* for a prime Q of 12 or 13 bits, and |x| <= 2^30 */
#define MOD_2 MODULUS(2, 31)          /* likewise; the residues are 0 and -1 */
#define MOD_3 MODULUS(3, 31)          /* for |x| <= 2^29 */

INLINE int32_t nearest_quotient(int32_t x, modulus_t m)
{
    return (int32_t)(((int64_t)x * m.reciprocal + (INT64_C(1) << (m.shift - 1))) >> m.shift);
}

INLINE int16_t residue(int32_t x, modulus_t m)
{
    return (int16_t)(x - m.value * nearest_quotient(x, m));
}

/* x^(m - 2), which is 1/x unless x = 0. */
INLINE int16_t invert_scalar(int16_t x, modulus_t m)
{
    int16_t power = 1;
    for (int32_t exponent = m.value - 2; exponent > 0; exponent >>= 1) {
        if (exponent & 1)
            power = residue(power * x, m);
        x = residue(x * x, m);
    }
    return power;
}

#endif
