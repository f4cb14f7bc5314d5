/* The parameter set, from the NTRU_* macros that crypto_kem/<scheme>/scheme.mk defines. */
#ifndef NTRU_PARAMS_H
#define NTRU_PARAMS_H

enum {
    N = NTRU_N,
    LOG_Q = NTRU_LOG_Q,
    Q = 1 << LOG_Q,
    HRSS = NTRU_HRSS,            /* 1 for NTRU-HRSS, and 0 for NTRU-HPS */
    WEIGHT = Q / 8 - 2,          /* HPS: nonzero coefficients of a fixed-type polynomial */
    PADDED = (N + 31) / 32 * 32, /* entries in every coefficient array */

    S3_BYTES = (N - 1 + 4) / 5,
    SQ_BYTES = ((N - 1) * LOG_Q + 7) / 8,
    SPARE_BITS = 8 * SQ_BYTES - (N - 1) * LOG_Q,

    /* Random bytes for one polynomial of each kind, and for a pair (f, g) or (r, m). */
    IID_BYTES = N - 1,
    FIXED_TYPE_BYTES = 30 * (N - 1) / 8,
    COIN_BYTES = IID_BYTES + (HRSS ? IID_BYTES : FIXED_TYPE_BYTES),
};

_Static_assert((N - 1) % 4 == 0, "four 30-bit words must fill whole bytes");

#endif
