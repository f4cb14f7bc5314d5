/* The Keccak permutation for AArch64 without the SHA-3 instructions. Neon takes longer over two
 * states than the integer pipes do, so it only ever runs beside them. */
#include "keccak_f1600.h"

#include "keccak_iota_tables.h"
#include "neon/keccak_round_tables.h"

/* Unrolled at -Os too, or the arrays would stay in memory. */
#define KECCAK_EACH_REGISTER _Pragma("GCC unroll 32")

INLINE uint64_t keccak_turn_left(uint64_t x, unsigned n)
{
    return x << (n & 63) | x >> (-n & 63);
}

INLINE void keccak_load_words(uint64_t w[KECCAK_WORDS], const uint64_t state[25])
{
    KECCAK_EACH_REGISTER
    for (unsigned i = 0; i < KECCAK_WORDS; i++)
        w[i] = i < 25 ? keccak_turn_left(state[i], 64u - keccak_owed[i]) : 0;
}

INLINE void keccak_store_words(uint64_t state[25], const uint64_t w[KECCAK_WORDS])
{
    KECCAK_EACH_REGISTER
    for (unsigned i = 0; i < 25; i++)
        state[i] = keccak_turn_left(w[i], keccak_owed[i]);
}

NOINLINE void kemrig_keccak_f1600(uint64_t state[25])
{
    uint64_t *volatile home = state; /* the rounds have no register to spare for it */
    uint64_t w[KECCAK_WORDS], parked[KECCAK_PARKED];
    keccak_load_words(w, state);
    ROLLED
    for (const uint64_t *iota = keccak_iota; iota < keccak_iota + 24; iota++)
        keccak_round_of_one(w, parked, iota);
    keccak_store_words(home, w);
}

static NOINLINE void keccak_f1600_of_three(uint64_t states[3][25])
{
    uint64_t(*volatile home)[25] = states;
    uint64_t w[KECCAK_WORDS], parked[KECCAK_PARKED];
    uint64x2_t p[KECCAK_PAIRS];
    KECCAK_EACH_REGISTER
    for (unsigned i = 0; i < KECCAK_PAIRS; i++)
        p[i] = i < 25 ? vcombine_u64(vld1_u64(&states[1][i]), vld1_u64(&states[2][i]))
                      : vdupq_n_u64(0);
    keccak_load_words(w, states[0]);
    ROLLED
    for (const uint64_t *iota = keccak_iota; iota < keccak_iota + 24; iota++)
        keccak_round_of_three(w, parked, p, iota);
    states = home;
    keccak_store_words(states[0], w);
    KECCAK_EACH_REGISTER
    for (unsigned i = 0; i < 25; i++) {
        vst1q_lane_u64(&states[1][i], p[i], 0);
        vst1q_lane_u64(&states[2][i], p[i], 1);
    }
}

void kemrig_keccak_f1600_each(uint64_t states[][25], size_t count)
{
    for (; count >= 3; count -= 3, states += 3)
        keccak_f1600_of_three(states);
    for (; count > 0; count--, states++)
        kemrig_keccak_f1600(*states);
}
