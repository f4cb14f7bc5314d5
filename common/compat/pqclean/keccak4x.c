#include "keccak4x.h"

#include <stdint.h>

#include "keccak_rounds.h"
#include "share.h"

typedef uint64_t four_lanes __attribute__((vector_size(32)));

KECCAK_DEFINE_PERMUTATION(keccakx4_f1600, four_lanes)

void KeccakP1600times4_PermuteAll_24rounds(void *states)
{
    SHARE_BEGIN();
    keccakx4_f1600(states);
    SHARE_END(SHARE_SHA3);
}
