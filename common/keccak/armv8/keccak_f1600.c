/* The Keccak permutation with the SHA-3 instructions. Needs -march=armv8.2-a+sha3. */
#include "keccak_f1600.h"

#include <arm_neon.h>

#include "armv8/keccak_xar_tables.h"
#include "keccak_iota_tables.h"
#include "little_endian_only.h"

INLINE void sha3ext_round(uint64x2_t a[25], uint64_t iota)
{
    /* Columns -1 to 6, so that neighbours need no remainder. */
    static const uint8_t column[8] = {4, 0, 1, 2, 3, 4, 0, 1};
    uint64x2_t parity[5], effect[5], b[25];
    UNROLL
    for (unsigned x = 0; x < 5; x++)
        parity[x] = veor3q_u64(veor3q_u64(a[x], a[x + 5], a[x + 10]), a[x + 15], a[x + 20]);
    UNROLL
    for (unsigned x = 0; x < 5; x++)
        effect[x] = vrax1q_u64(parity[column[x]], parity[column[x + 2]]);
    keccak_theta_rho_pi(b, a, effect);
    UNROLL
    for (unsigned row = 0; row < 25; row += 5) {
        UNROLL
        for (unsigned x = 0; x < 5; x++)
            a[row + x] = vbcaxq_u64(b[row + x], b[row + column[x + 3]], b[row + column[x + 2]]);
    }
    a[0] = veorq_u64(a[0], vdupq_n_u64(iota));
}

/* The two states may be the same one. */
static void sha3ext_permute(uint64_t first[25], uint64_t second[25])
{
    uint64x2_t a[25];
    UNROLL
    for (unsigned i = 0; i < 25; i++)
        a[i] = vcombine_u64(vld1_u64(first + i), vld1_u64(second + i));
    ROLLED
    for (unsigned round = 0; round < 24; round++)
        sha3ext_round(a, keccak_iota[round]);
    UNROLL
    for (unsigned i = 0; i < 25; i++) {
        vst1q_lane_u64(first + i, a[i], 0);
        vst1q_lane_u64(second + i, a[i], 1);
    }
}

void kemrig_keccak_f1600(uint64_t state[25])
{
    sha3ext_permute(state, state);
}

void kemrig_keccak_f1600_each(uint64_t states[][25], size_t count)
{
    for (size_t i = 0; i < count; i += 2)
        sha3ext_permute(states[i], states[i + (i + 1 < count)]);
}
