/* The parts of the sorting network that stay in registers. sort.c explains p, q, even and odd. */
#ifndef KEMRIG_NEON_SORT_REGISTERS_H
#define KEMRIG_NEON_SORT_REGISTERS_H

#include <arm_neon.h>
#include <stddef.h>

#include "little_endian_only.h"
#include "sort_network.h"

enum { SWEEP_STEP = 4 }; /* pairs of vectors that a sweep takes at once */

INLINE void order_lanes(uint32x4_t *low, uint32x4_t *high)
{
    uint32x4_t least = vminq_u32(*low, *high);
    *high = vmaxq_u32(*low, *high);
    *low = least;
}

DEFINE_SORT_REGISTERS(uint32x4_t)

/* The vectors that a sweep holds. After a step, odd[] and even[0..SWEEP_STEP] have passed all of
 * its layers. */
typedef struct {
    uint32x4_t even[2 * SWEEP_STEP], odd[SWEEP_STEP];
} sweep_window;

INLINE void sweep_start(sweep_window *w, const uint32x4_t *at, size_t stride)
{
    UNROLL
    for (int i = 0; i < SWEEP_STEP; i++)
        w->even[SWEEP_STEP + i] = at[i * stride];
}

/* Moves the window on to at, and applies the layers q = stride << (layers - 1), ..., stride. */
INLINE void sweep_step(sweep_window *w, const uint32x4_t *at, size_t p, size_t stride, int layers)
{
    UNROLL
    for (int i = 0; i < SWEEP_STEP; i++) {
        w->even[i] = w->even[SWEEP_STEP + i];
        w->even[SWEEP_STEP + i] = at[(SWEEP_STEP + i) * stride];
        w->odd[i] = at[i * stride + p];
    }
    UNROLL
    for (int layer = layers - 1; layer >= 0; layer--) {
        UNROLL
        for (int i = 0; i < SWEEP_STEP; i++)
            order_lanes(&w->odd[i], &w->even[i + (1 << layer)]);
    }
}

#endif
