/* The last stage of the 16-bit multipliers. */
#ifndef NTRUPRIME_NEON_FOLD_H
#define NTRUPRIME_NEON_FOLD_H

#include <stdint.h>

/* h = product modulo x^P - x - 1 and Q, centred, with zeros from P to PADDED.
 * In: 2 * PADDED entries, zero modulo Q from 2P - 1 on. Each sum
 * product[i] + product[i + P - 1] + product[i + P] must fit int16, as it does within +-10922. */
void rq_fold(int16_t *h, const int16_t *product);

#endif
