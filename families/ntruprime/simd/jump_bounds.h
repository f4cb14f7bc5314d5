/* The sizes in the inversion in Rq, and the worst-case bound on every value that it holds. */
#ifndef NTRUPRIME_SIMD_JUMP_BOUNDS_H
#define NTRUPRIME_SIMD_JUMP_BOUNDS_H

#include "jump_lanes.h"

enum {
    JUMP_BASE = 3 * JUMP_LANES, /* divsteps that are taken one by one */
    JUMP_STEPS = 8 * JUMP_BASE, /* divsteps in the largest jump, and coefficients in a limb */
    JUMP_LIMB = JUMP_STEPS / JUMP_LANES,
    JUMP_COSETS = 8, /* enough for the product of two limbs */
    JUMP_POINTS = 6 * JUMP_COSETS,
    JUMP_LIMBS = P / JUMP_STEPS + 1, /* enough for P + 1 coefficients */
};

#define JUMP_MAX(a, b) ((a) > (b) ? (long long)(a) : (long long)(b))
/* A Barrett reduction of x, whose reciprocal is m / 2^bits. */
#define JUMP_BARRETT(x, m, bits) \
    (HALF_Q + 1 +                \
     ((x) * JUMP_MAX(1LL * (m) * Q - (1LL << (bits)), (1LL << (bits)) - 1LL * (m) * Q) >> (bits)))
/* The results of barrett_reduce and barrett_mul, given a bound on the argument. */
#define JUMP_REDUCED(x) JUMP_BARRETT(x, BARRETT_SCALED(1), 15)
#define JUMP_TWISTED(x) (HALF_Q + 1 + (1LL * Q * (x) >> 16))
/* The results of a radix-3 butterfly. */
#define JUMP_RADIX3(x) JUMP_MAX(3 * (x), 2 * (x) + JUMP_TWISTED(2 * (x)))

enum {
    /* A dense map sums eight products of any int16 and a centred constant, or sixteen of values
     * within JUMP_COEFF. */
    JUMP_COEFF = JUMP_MAX(JUMP_NARROWED(8LL * 32768 * HALF_Q), JUMP_STEPPED),
    /* What enters the last butterflies of a dual. */
    JUMP_DUAL_SUM =
        JUMP_MAX(JUMP_NARROWED(16LL * JUMP_COEFF * HALF_Q), JUMP_REDUCED(2 * JUMP_COEFF)),
    JUMP_LAZY_SPECTRUM = JUMP_RADIX3(JUMP_COEFF),
    JUMP_LAZY_DUAL = JUMP_RADIX3(JUMP_DUAL_SUM),

    /* Whether the outputs of the last butterflies can be multiplied without being reduced. */
    JUMP_LAZY = 1LL * JUMP_LANES * JUMP_LIMBS * JUMP_LAZY_SPECTRUM * JUMP_LAZY_DUAL <= JUMP_WIDEST,
    JUMP_TIDY = JUMP_MAX(JUMP_REDUCED(JUMP_LAZY_SPECTRUM), JUMP_TWISTED(Q)),
    JUMP_SPECTRUM = JUMP_LAZY ? JUMP_LAZY_SPECTRUM : JUMP_TIDY,
    JUMP_DUAL = JUMP_LAZY ? JUMP_LAZY_DUAL : JUMP_TIDY,
};

/* The largest sum in jump_apply or jump_update. */
#define JUMP_SUM                                                        \
    JUMP_MAX(1LL * JUMP_LANES * JUMP_LIMBS * JUMP_SPECTRUM * JUMP_DUAL, \
             2LL * JUMP_LANES * JUMP_SPECTRUM * JUMP_SPECTRUM)

enum { JUMP_PRODUCT = JUMP_NARROWED(JUMP_SUM) };

_Static_assert(JUMP_SUM <= JUMP_WIDEST, "the sums of products must fit");
_Static_assert(JUMP_NARROWED(2LL * JUMP_LANES * JUMP_SPECTRUM * JUMP_SPECTRUM) <= JUMP_SPECTRUM,
               "a product of matrices must serve as a spectrum");
_Static_assert(2 * JUMP_RADIX3(JUMP_PRODUCT) <= INT16_MAX, "inverse butterflies must fit");
_Static_assert(JUMP_LAZY_SPECTRUM <= INT16_MAX && JUMP_DUAL_SUM <= JUMP_COEFF,
               "forward butterflies must fit");
_Static_assert(JUMP_TWISTED(JUMP_SPECTRUM) <= JUMP_SPECTRUM && JUMP_TWISTED(JUMP_DUAL) <= JUMP_DUAL,
               "the coefficients that wrap around must be no larger than the others");

#endif
