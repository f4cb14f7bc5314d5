/* Extends a vectorised sort, whose working copy has a fixed size, to arrays of any length. */
#ifndef KEMRIG_SORT_BLOCKS_H
#define KEMRIG_SORT_BLOCKS_H

#include <stdint.h>
#include <string.h>

#include "compiler.h"

enum { SORT_CAPACITY = 1280, SORT_BLOCK = SORT_CAPACITY / 2 };

/* Sorts 2 to SORT_CAPACITY words. */
typedef void bounded_sort(uint32_t *x, size_t n);

/* Sorts the blocks at low and high as one array. Only the block at high may be cut short by n. */
static NOINLINE void order_blocks(uint32_t *x, size_t n, size_t low, size_t high,
                                  bounded_sort *sort)
{
    uint32_t both[2 * SORT_BLOCK];
    size_t rest = n - high < SORT_BLOCK ? n - high : SORT_BLOCK;
    memcpy(both, x + low, SORT_BLOCK * sizeof *x);
    memcpy(both + SORT_BLOCK, x + high, rest * sizeof *x);
    sort(both, SORT_BLOCK + rest);
    memcpy(x + low, both, SORT_BLOCK * sizeof *x);
    memcpy(x + high, both + SORT_BLOCK, rest * sizeof *x);
}

/* Batcher's merge exchange, on blocks. */
static void sort_in_blocks(uint32_t *x, size_t n, bounded_sort *sort)
{
    size_t top = 1;
    while (2 * top * SORT_BLOCK < n)
        top *= 2;
    for (size_t p = top; p > 0; p /= 2) {
        for (size_t i = 0; (i + p) * SORT_BLOCK < n; i = (i + p + 1) & ~p)
            order_blocks(x, n, i * SORT_BLOCK, (i + p) * SORT_BLOCK, sort);
        for (size_t q = top; q > p; q /= 2)
            for (size_t i = 0; (i + q) * SORT_BLOCK < n; i = (i + p + 1) & ~p)
                order_blocks(x, n, (i + p) * SORT_BLOCK, (i + q) * SORT_BLOCK, sort);
    }
}

INLINE void sort_any_length(uint32_t *x, size_t n, bounded_sort *sort)
{
    if (n > SORT_CAPACITY)
        sort_in_blocks(x, n, sort);
    else if (n > 1)
        sort(x, n);
}

#endif
