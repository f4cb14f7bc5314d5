/* The parameters and sizes of FIPS 203, section 8. */
#ifndef MLKEM_PARAMS_H
#define MLKEM_PARAMS_H

enum {
    N = 256,
    Q = 3329,
    HALF_Q = Q / 2,
    K = MLKEM_K,
    ETA1 = MLKEM_ETA1,
    ETA2 = 2,
    DU = MLKEM_DU,
    DV = MLKEM_DV,
};

enum {
    SEED_BYTES = 32, /* also of messages, hashes and shared secrets */
    POLY_BYTES = 32 * 12,
    U_BYTES = 32 * DU,
    V_BYTES = 32 * DV,
    VECTOR_BYTES = K * POLY_BYTES,
};

#endif
