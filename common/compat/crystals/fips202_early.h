/* The API that pq-crystals had before shake128_finalize. As in PQClean's, absorb takes the whole
 * input and pads it. */
#ifndef KEMRIG_CRYSTALS_FIPS202_EARLY_H
#define KEMRIG_CRYSTALS_FIPS202_EARLY_H

#include "../../keccak/fips202.h"

typedef kemrig_keccak keccak_state;

#endif
