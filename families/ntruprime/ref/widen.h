/* R3 borrows Rq's algorithms, and so its coefficient type. */
#ifndef NTRUPRIME_REF_WIDEN_H
#define NTRUPRIME_REF_WIDEN_H

#include <stdint.h>

#include "compiler.h"
#include "params.h"

INLINE void widen_small(int16_t *wide, const int8_t *small)
{
    for (int i = 0; i < PADDED; i++)
        wide[i] = small[i];
}

INLINE void narrow_small(int8_t *small, const int16_t *wide)
{
    for (int i = 0; i < PADDED; i++)
        small[i] = (int8_t)wide[i];
}

#endif
