/* Four Keccak permutations at once, under XKCP's name. Lane i of state j is word 4i + j. */
#ifndef KEMRIG_KECCAK4X_H
#define KEMRIG_KECCAK4X_H

/* The states are aligned to 32 bytes. */
void KeccakP1600times4_PermuteAll_24rounds(void *states);

#endif
