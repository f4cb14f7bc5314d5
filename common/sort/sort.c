/* Batcher's merge exchange (Knuth, TAOCP 5.2.2, Algorithm M): a sorting network for any n. */
#include "sort.h"

#include "ct.h"

static void order_pair(uint32_t *low, uint32_t *high)
{
    int32_t borrow = (int32_t)(((uint64_t)*high - *low) >> 32);
    uint32_t change = (*low ^ *high) & (uint32_t)ct_opaque(borrow);
    *low ^= change;
    *high ^= change;
}

/* Orders (i, i + distance) for every i that has (i & run) == first. */
static void order_runs(uint32_t *x, size_t n, size_t run, size_t first, size_t distance)
{
    for (size_t start = first; start + distance < n; start += 2 * run)
        for (size_t i = start; i < start + run && i + distance < n; i++)
            order_pair(&x[i], &x[i + distance]);
}

void sort_uint32(uint32_t *x, size_t n)
{
    size_t top = 1;
    while (2 * top < n)
        top *= 2;
    for (size_t run = top; run > 0; run /= 2) {
        order_runs(x, n, run, 0, run);
        for (size_t span = top; span > run; span /= 2)
            order_runs(x, n, run, run, span - run);
    }
}
