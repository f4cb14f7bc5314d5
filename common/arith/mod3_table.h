/* The centred residues modulo 3 of 0 to 15, for a vector's byte shuffle. */
#ifndef KEMRIG_MOD3_TABLE_H
#define KEMRIG_MOD3_TABLE_H

#include <stdint.h>

static const int8_t mod3_of_nibble[16] = {0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0, 1, -1, 0};

#endif
