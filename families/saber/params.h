/* The parameter set, from the SABER_* macros that crypto_kem/<scheme>/scheme.mk defines. */
#ifndef SABER_PARAMS_H
#define SABER_PARAMS_H

enum {
    N = 256,
    L = SABER_L,
    MU = SABER_MU, /* a secret coefficient takes MU random bits, and is within +-MU/2 */
    EQ = 13,       /* the moduli are 2^EQ, 2^EP and 2^ET */
    EP = 10,
    ET = SABER_ET,
    Q = 1 << EQ,
};

enum {
    SEED_BYTES = 32,
    Q_BYTES = N / 8 * EQ,
    P_BYTES = N / 8 * EP,
    COIN_BYTES = N / 8 * MU,
};

#endif
