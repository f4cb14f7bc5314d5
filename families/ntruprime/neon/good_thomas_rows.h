/* The radix-2 transforms along the rows of the Good-Thomas multiplier, after their first layer.
 * The prefix gt_ stands for Good-Thomas. */
#ifndef NTRUPRIME_NEON_GOOD_THOMAS_ROWS_H
#define NTRUPRIME_NEON_GOOD_THOMAS_ROWS_H

#include "neon/good_thomas_tables.h"

enum {
    GT_COLUMNS = 1 << GT_LAYERS,
    GT_HALF_ROW = GT_COLUMNS / 2,
    GT_BLOCKS = GT_ROWS * GT_COLUMNS,
    GT_LENGTH = 4 * GT_BLOCKS,
};

/* In place on GT_LENGTH entries, row after row. Upper ends at runs of eight blocks, and lower at
 * single ones, in bit-reversed order. Sums are not reduced: entries grow at most eightfold, plus
 * MOD32_PRIME a layer. */
void good_thomas_upper(int32_t *a);
void good_thomas_lower(int32_t *a);

/* Their inverses, which leave a factor of two for each layer. In: Montgomery-reduced entries.
 * Out of both: below 17 * MOD32_PRIME. */
void good_thomas_lower_inverse(int32_t *a);
void good_thomas_upper_inverse(int32_t *a);

#endif
