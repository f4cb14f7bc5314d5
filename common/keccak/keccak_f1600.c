/* The Keccak permutation in portable C. */
#include "keccak_f1600.h"

#include "keccak_rounds.h"

KECCAK_DEFINE_PERMUTATION(keccak_portable, uint64_t)

void kemrig_keccak_f1600(uint64_t state[25])
{
    keccak_portable(state);
}

void kemrig_keccak_f1600_each(uint64_t states[][25], size_t count)
{
    for (size_t i = 0; i < count; i++)
        kemrig_keccak_f1600(states[i]);
}
