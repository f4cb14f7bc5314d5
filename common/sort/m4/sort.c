/* Batcher's merge exchange (Knuth, TAOCP 5.2.2, Algorithm M), as in the portable sort.c.
 *
 * For each run, and each i with (i & run) = 0, the network first orders (i, i + run). It then
 * orders (i + run, i + span) for ever smaller spans. Those form a chain, through which x[i + run]
 * stays in a register. Up to SORT_SPAN the distances are constants, and so free in an address. */
#include "sort.h"

#include "m4/dsp.h"

enum { SORT_LEVELS = 10, SORT_SPAN = 1 << (SORT_LEVELS - 1), SORT_BURST = 5 };

/* With d = low - high, adding d*(2^32 - 1) to high:low exchanges them. An instruction that its IT
 * block skips takes one cycle, as umlal does. */
INLINE void order_words(uint32_t *low, uint32_t *high)
{
    uint32_t difference;
    __asm__ volatile("subs %2, %0, %1\n\t"
                     "it hs\n\t"
                     "umlalhs %0, %1, %2, %3"
                     : "+r"(*low), "+r"(*high), "=&r"(difference)
                     : "r"(UINT32_MAX)
                     : "cc");
}

/* Orders x[anchor] with x[span], x[span/2] and so on, for so many links. */
INLINE void order_chain(uint32_t *x, size_t anchor, size_t span, int links)
{
    uint32_t low = load_in_turn(x + anchor), high[SORT_BURST];
    UNROLL
    for (int link = 0; link < links; link += SORT_BURST) {
        UNROLL
        for (int k = 0; k < SORT_BURST; k++)
            if (link + k < links)
                high[k] = load_in_turn(x + (span >> (link + k)));
        UNROLL
        for (int k = 0; k < SORT_BURST; k++) {
            if (link + k < links) {
                order_words(&low, &high[k]);
                store_in_turn(x + (span >> (link + k)), high[k]);
            }
        }
    }
    store_in_turn(x + anchor, low);
}

/* The first index after i whose bit `run` is clear. */
INLINE size_t next_in_runs(size_t i, size_t run)
{
    return (i + run + 1) & ~run;
}

/* Orders (i + anchor, i + span) for every i from the given one on, at any distance. */
static NOINLINE void order_rest(uint32_t *x, size_t n, size_t i, size_t run, size_t anchor,
                                size_t span)
{
    for (; i + span < n; i = next_in_runs(i, run))
        order_chain(x + i, anchor, span, 1);
}

/* Runs the chains of so many links from i on, two at a time. Returns the i of the first that is
 * left with fewer. */
INLINE size_t order_chains(uint32_t *x, size_t n, size_t i, size_t run, int links)
{
    size_t span = run << links, second = next_in_runs(0, run);
    if (i + second + span < n) {
        size_t end = in_register(n - second - span);
        ROLLED
        do {
            uint32_t *at = (uint32_t *)in_register((uintptr_t)(x + i));
            order_chain(at, run, span, links);
            order_chain(at + second, run, span, links);
            i = run < 4 ? i + 4 : next_in_runs(i + 1, run);
        } while (i < end);
    }
    if (i + span < n)
        order_chain(x + i, run, span, 1);
    return i;
}

/* Orders (i, i + run), eight pairs at a time while they last. */
INLINE void order_neighbours(uint32_t *x, size_t n, size_t run)
{
    size_t i = 0, reach = 8 + (run < 8 ? 8 : run);
    ROLLED
    for (; i + reach <= n; i = run <= 8 ? i + 16 : next_in_runs(i + 7, run)) {
        uint32_t *at = (uint32_t *)in_register((uintptr_t)(x + i));
        UNROLL
        for (size_t k = 0; k < 8; k += 2) {
            uint32_t *first = at + k + (k & -run), *second = first + next_in_runs(0, run);
            uint32_t a = load_in_turn(first), b = load_in_turn(first + run);
            uint32_t c = load_in_turn(second), d = load_in_turn(second + run);
            order_words(&a, &b);
            order_words(&c, &d);
            store_in_turn(first, a);
            store_in_turn(first + run, b);
            store_in_turn(second, c);
            store_in_turn(second + run, d);
        }
    }
    order_rest(x, n, i, run, 0, run);
}

/* The comparisons of one run whose spans exceed SORT_SPAN. */
static NOINLINE void order_far_pairs(uint32_t *x, size_t n, size_t run, size_t top)
{
    for (size_t span = top; span > run && span > SORT_SPAN; span /= 2)
        order_rest(x, n, 0, run, run, span);
}

void sort_uint32(uint32_t *x, size_t n)
{
    size_t top = SORT_SPAN;
    while (2 * top < n)
        top *= 2;
    for (size_t run = top; run > SORT_SPAN; run /= 2) {
        order_rest(x, n, 0, run, 0, run);
        order_far_pairs(x, n, run, top);
    }
    UNROLL
    for (int level = 0; level < SORT_LEVELS; level++) {
        size_t run = SORT_SPAN >> level, i = 0;
        order_neighbours(x, n, run);
        order_far_pairs(x, n, run, top);
        UNROLL
        for (int links = SORT_LEVELS - 1; links > 0; links--)
            if (links <= level)
                i = order_chains(x, n, i, run, links);
    }
}
