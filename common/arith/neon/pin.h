/* Instruction order for code that feeds the integer and Neon pipes together. Each function returns
 * x, and keeps the instruction that computes it in its place among the other pinned ones. */
#ifndef KEMRIG_NEON_PIN_H
#define KEMRIG_NEON_PIN_H

#include <arm_neon.h>

#include "compiler.h"

INLINE uint64_t pin_word(uint64_t x)
{
    __asm__ volatile("" : : "r"(x));
    return x;
}

INLINE uint64x2_t pin_pair(uint64x2_t x)
{
    __asm__ volatile("" : : "w"(x));
    return x;
}

#endif
