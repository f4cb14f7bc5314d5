/* The parameter set, from the NTRUP_* macros that crypto_kem/<scheme>/scheme.mk defines. */
#ifndef NTRUPRIME_PARAMS_H
#define NTRUPRIME_PARAMS_H

enum {
    P = NTRUP_P, /* polynomials are taken modulo x^P - x - 1 */
    Q = NTRUP_Q,
    WEIGHT = NTRUP_W, /* nonzero coefficients of a short polynomial */
    HALF_Q = (Q - 1) / 2,
    PADDED = (P + 31) / 32 * 32, /* entries in every coefficient array */

    SMALL_BYTES = (P + 3) / 4,
    RQ_BYTES = NTRUP_RQ_BYTES,
    ROUNDED_BYTES = NTRUP_ROUNDED_BYTES,
    HASH_BYTES = 32,

    /* NTRU LPRime only. */
    INPUT_BITS = 256,
    INPUT_BYTES = INPUT_BITS / 8,
    TOP_BYTES = INPUT_BITS / 2,
};

#endif
