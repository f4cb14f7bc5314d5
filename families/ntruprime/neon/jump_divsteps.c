/* The divsteps themselves, in registers. */
#include "ct.h"
#include "simd/jump.h"

enum { DIVSTEP_BLOCKS = JUMP_BASE / 8 };

_Static_assert(2 * Q * Q / 65536 + HALF_Q + 1 < Q, "only 0 may stand for zero in g");
_Static_assert(2 * Q * JUMP_COEFF / 65536 + HALF_Q + 1 <= JUMP_COEFF, "the matrix must not grow");

/* (f, g), or the two rows of the matrix, with u and v, and q and r, in alternate lanes. */
typedef struct {
    int16x8_t top[2 * DIVSTEP_BLOCKS], bottom[2 * DIVSTEP_BLOCKS];
} divstep_rows;

/* (f0 bottom - g0 top) / 2^16 mod Q. The inversion never depends on the scale or sign of a row. */
INLINE int16x8_t divstep_eliminate(int16x8_t top, int16x8_t bottom, int16x8_t f, int16x8_t g)
{
    int32x4_t low = vmull_laneq_s16(vget_low_s16(bottom), f, 0);
    int32x4_t high = vmull_high_laneq_s16(bottom, f, 0);
    return montgomery_reduce(vmlsl_laneq_s16(low, vget_low_s16(top), g, 0),
                             vmlsl_high_laneq_s16(high, top, g, 0));
}

/* Only the top row needs a selection: a swap would just negate the new bottom one. */
INLINE void divstep_combine(divstep_rows *c, int blocks, int16x8_t f, int16x8_t g, uint16x8_t swap)
{
    UNROLL
    for (int i = 0; i < blocks; i++) {
        int16x8_t bottom = divstep_eliminate(c->top[i], c->bottom[i], f, g);
        c->top[i] = vbslq_s16(swap, c->bottom[i], c->top[i]);
        c->bottom[i] = bottom;
    }
}

/* On a row of the matrix. The last two lanes of below enter as the constant terms. */
INLINE void divstep_times_x(int16x8_t *a, int blocks, int16x8_t below)
{
    UNROLL
    for (int i = blocks - 1; i >= 0; i--)
        a[i] = vextq_s16(i ? a[i - 1] : below, a[i], 6);
}

/* The lane that enters at the top is never used. */
INLINE void divstep_over_x(int16x8_t *a, int blocks)
{
    UNROLL
    for (int i = 0; i < blocks; i++)
        a[i] = vextq_s16(a[i], a[i + 1 < blocks ? i + 1 : i], 1);
}

/* Advances delta, and returns the mask for a swap: delta > 0 and g(0) != 0. */
INLINE uint16x8_t divstep_delta(int32_t *delta, int16x8_t g)
{
    int32_t swap = ct_negative_mask(-*delta & -(int32_t)(uint16_t)vgetq_lane_s16(g, 0));
    *delta = (*delta ^ swap) - swap + 1;
    return vdupq_n_u16((uint16_t)swap);
}

NOINLINE int32_t jump_divsteps(int16x8_t *matrix, const int16x8_t *f, const int16x8_t *g,
                               int32_t delta)
{
    int16x8_t zero = vdupq_n_s16(0);
    divstep_rows state = {{f[0], f[1], f[2]}, {g[0], g[1], g[2]}};
    /* Before any step r = 1 and u = 1/x. */
    divstep_rows rows = {{zero}, {vsetq_lane_s16(1, zero, 1)}};
    int16x8_t below = vsetq_lane_s16(1, zero, 6);

    /* The rows gain a vector every four steps, and the state loses one every eight. */
    UNROLL
    for (int grown = 1; grown <= 2 * DIVSTEP_BLOCKS; grown++) {
        int left = DIVSTEP_BLOCKS - (grown - 1) / 2;
        ROLLED
        for (int i = 0; i < 4; i++) {
            int16x8_t f0 = state.top[0], g0 = state.bottom[0];
            uint16x8_t swap = divstep_delta(&delta, g0);
            divstep_combine(&state, left, f0, g0, swap);
            divstep_times_x(rows.top, grown, below);
            divstep_combine(&rows, grown, f0, g0, swap);
            divstep_over_x(state.bottom, left);
            below = zero;
        }
    }

    UNROLL
    for (int i = 0; i < DIVSTEP_BLOCKS; i++) {
        const int16x8_t *top = rows.top + 2 * i, *bottom = rows.bottom + 2 * i;
        matrix[i] = vuzp1q_s16(top[0], top[1]);
        matrix[DIVSTEP_BLOCKS + i] = vuzp1q_s16(bottom[0], bottom[1]);
        matrix[2 * DIVSTEP_BLOCKS + i] = vuzp2q_s16(top[0], top[1]);
        matrix[3 * DIVSTEP_BLOCKS + i] = vuzp2q_s16(bottom[0], bottom[1]);
    }
    return delta;
}
