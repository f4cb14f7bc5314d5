/* Keccak-f[1600] (FIPS 202, section 3), for lanes that are uint64_t or vectors of them. */
#ifndef KEMRIG_KECCAK_ROUNDS_H
#define KEMRIG_KECCAK_ROUNDS_H

#include "compiler.h"
#include "keccak_iota_tables.h"
#include "keccak_tables.h"

/* Defines name(state), the permutation, where state[x + 5y] is lane (x, y). A rotation adds its two
 * parts because some vector units can shift and add in one instruction. */
/* clang-format off */
#define KECCAK_DEFINE_PERMUTATION(name, lane)                                                      \
    INLINE lane name##_rotate(lane x, unsigned n)                                                  \
    {                                                                                              \
        return n == 0 ? x : (x << n) + (x >> (64 - n));                                            \
    }                                                                                              \
                                                                                                   \
    INLINE void name##_round(lane to[25], const lane from[25], uint64_t constant)                  \
    {                                                                                              \
        static const uint8_t mod5[25] = {0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1, 2,                    \
                                         3, 4, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4};                      \
        lane parity[5], theta[5], row[5];                                                          \
        UNROLL                                                                                     \
        for (unsigned x = 0; x < 5; x++)                                                           \
            parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20];        \
        UNROLL                                                                                     \
        for (unsigned x = 0; x < 5; x++)                                                           \
            theta[x] = parity[mod5[x + 4]] ^ name##_rotate(parity[mod5[x + 1]], 1);                \
        UNROLL                                                                                     \
        for (unsigned y = 0; y < 5; y++) {                                                         \
            UNROLL                                                                                 \
            for (unsigned x = 0; x < 5; x++) {                                                     \
                unsigned source = keccak_pi[x + 5 * y];                                            \
                row[x] = name##_rotate(from[source] ^ theta[mod5[source]], keccak_rho[source]);    \
            }                                                                                      \
            UNROLL                                                                                 \
            for (unsigned x = 0; x < 5; x++)                                                       \
                to[x + 5 * y] = row[x] ^ (~row[mod5[x + 1]] & row[mod5[x + 2]]);                   \
        }                                                                                          \
        to[0] ^= constant;                                                                         \
    }                                                                                              \
                                                                                                   \
    static void name(lane state[25])                                                               \
    {                                                                                              \
        lane other[25];                                                                            \
        ROLLED                                                                                     \
        for (unsigned round = 0; round < 24; round += 2) {                                         \
            name##_round(other, state, keccak_iota[round]);                                        \
            name##_round(state, other, keccak_iota[round + 1]);                                    \
        }                                                                                          \
    }
/* clang-format on */

#endif
