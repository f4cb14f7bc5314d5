/* Inversion in Rq by jumps of divsteps (Bernstein and Yang, ePrint 2019/266).
 *
 * Let F and G be the reversals of x^P - x - 1 and of the input. The steps on (F, G) are those on
 * (1, S), for the series S = G/F. After n steps the state is (v S, r S) / x^n, for the second
 * column (v, r) of the steps' matrix, whose degree never passes P. As in Berlekamp and Massey's
 * algorithm, only that column is kept, and each jump does this:
 *
 *   next_state     the low INV_JUMP coefficients of the state, from the column and S
 *   jump_matrix    the matrix of the next INV_JUMP steps
 *   apply_matrix   that matrix times the column
 *
 * In the end v / (x f(0)) is the reversal of the inverse.
 */
#include "ct.h"
#include "poly.h"
#include "residue.h"
#include "rq_inv_convolve.h"

enum {
    INV_STEPS = 2 * P - 1,
    INV_CHUNK = 2 * INV_JUMP, /* coefficients of v, or of r, in one row of taps */
    INV_LENGTH = (P + INV_CHUNK) / INV_CHUNK * INV_CHUNK, /* whole chunks that cover degree P */
};

_Static_assert(INV_STEPS % INV_TILE == 0, "the series is whole tiles");

static NOINLINE void add_to_state(rq_pair *state, const inv_taps *taps, const inv_entry *series)
{
    convolve(state, add_to_pairs, taps, series);
}

static NOINLINE void update_block(inv_entry *column, const inv_taps *taps)
{
    convolve(column, replace_entries, taps, column);
}

/* Entry k has (S[k], S[k - INV_JUMP]). F is 1 - x^(P-1) - x^P. */
static void expand_series(inv_entry *series, const int16_t *f)
{
    for (int k = 0; k < INV_STEPS; k++) {
        int32_t term = k < P ? f[P - 1 - k] : (int16_t)series[k - P].pair;
        if (k >= P - 1)
            term += (int16_t)series[k - P + 1].pair;
        series[k].pair = pack_lows(reduce_loosely(term), series[k - INV_JUMP].pair);
    }
    take_differences(series, INV_STEPS);
}

/* state[i] = coefficient i of (v S, r S), where series points at the state's first term. */
static NOINLINE void next_state(rq_pair *state, const inv_entry *column, int length,
                                const inv_entry *series)
{
    memset(state, 0, INV_JUMP * sizeof *state);
    for (int at = 0; at < length; at += INV_CHUNK) {
        inv_taps taps;
        ROLLED
        for (int j = 0; j < INV_HALF; j++) {
            rq_pair quarters[4];
            UNROLL
            for (int k = 0; k < 4; k++)
                quarters[k] = load_in_turn(&column[at + j + k * INV_HALF].pair);
            set_taps(&taps, j, 0, pack_lows(quarters[0], quarters[2]),
                     pack_lows(quarters[1], quarters[3]));
            set_taps(&taps, j, 1, pack_highs(quarters[0], quarters[2]),
                     pack_highs(quarters[1], quarters[3]));
        }
        add_to_state(state, &taps, series - at);
    }
}

/* One step on the pairs (a_i, b_i), for i < count: with c = weights . (a, b),
 *     (a, b) <- (x * (turn ? b : a), c),   where turn is 0 or 16.
 * It goes on to the end of a tile, and the pair after that takes the last a. */
INLINE void step_pairs(rq_pair *pairs, int count, rq_pair weights, uint32_t turn)
{
    uint32_t carried = 0;
    ROLLED
    for (const rq_pair *end = pairs + count; pairs < end; pairs += INV_TILE) {
        rq_pair old[INV_TILE];
        UNROLL
        for (int i = 0; i < INV_TILE; i++)
            old[i] = load_in_turn(pairs + i);
        UNROLL
        for (int i = 0; i < INV_TILE; i++) {
            uint32_t c = reduce_loosely(__smuad((int32_t)old[i], (int32_t)weights));
            store_in_turn(pairs + i, pack_lows(carried, c));
            carried = old[i] >> turn;
        }
    }
    *pairs = carried & 0xffff;
}

typedef struct {
    int32_t delta;
    int16_t f0; /* f(0), which v S alone does not give until the first swap */
} inv_progress;

/* Takes up to INV_JUMP steps. The taps are the matrix's upper row over x, and its lower row. Each
 * step leaves x times the state, which therefore starts one pair further on. */
static NOINLINE void jump_matrix(inv_taps *matrix, rq_pair *state, int steps,
                                 inv_progress *progress)
{
    rq_pair left[INV_JUMP + 1] = {1}, right[INV_JUMP + 1] = {1 << 16};
    int32_t delta = progress->delta;
    state[0] = pack_highs((uint32_t)progress->f0 << 16, state[0]);
    for (int step = 0; step < steps; step++) {
        int32_t f0 = (int16_t)state[step], g0 = (int32_t)state[step] >> 16;
        /* |g0| < Q, so it is zero modulo Q only if it is zero. */
        int32_t swap = ct_negative_mask(-delta) & ct_nonzero_mask((uint32_t)g0);
        delta = (delta ^ swap) - swap + 1;
        rq_pair weights = pack_lows((uint32_t)-g0, (uint32_t)f0);
        step_pairs(state + step, steps - step, weights, swap & 16);
        step_pairs(left, step + 1, weights, swap & 16);
        step_pairs(right, step + 1, weights, swap & 16);
    }
    *progress = (inv_progress){delta, (int16_t)state[steps]};
    for (int j = 0, k = INV_HALF; j < INV_HALF; j++, k++) {
        set_taps(matrix, j, 0, pack_lows(left[j + 1], right[j + 1]),
                 pack_lows(left[k + 1], right[k + 1]));
        set_taps(matrix, j, 1, pack_highs(left[j], right[j]), pack_highs(left[k], right[k]));
    }
}

/* Multiplies the column by the matrix, where the result has at most length coefficients. */
static NOINLINE void apply_matrix(inv_entry *column, int length, const inv_taps *matrix)
{
    int blocks = (length + INV_JUMP - 1) / INV_JUMP;
    take_differences(column, blocks * INV_JUMP);
    while (blocks-- > 0)
        update_block(column + blocks * INV_JUMP, matrix);
}

/* The most coefficients that the column has after so many steps. */
INLINE int column_length(int steps)
{
    return 1 + (steps < P ? steps : P);
}

void rq_inv(int16_t *h, const int16_t *f)
{
    /* The convolutions read zeros below both polynomials, and the steps overrun the state. */
    inv_entry padded_series[INV_JUMP + INV_STEPS], padded_column[INV_HALF + INV_LENGTH + 1] = {0};
    inv_entry *series = padded_series + INV_JUMP, *column = padded_column + INV_HALF;
    rq_pair state[INV_JUMP + INV_TILE] = {0};
    inv_taps matrix;
    inv_progress progress = {1, 1};

    memset(padded_series, 0, INV_JUMP * sizeof *series);
    expand_series(series, f);
    column[0].pair = 1 << 16;
    /* The short jump comes first, where the column is short too. */
    for (int done = 0, steps = INV_STEPS % INV_JUMP; done < INV_STEPS; steps = INV_JUMP) {
        next_state(state, column, column_length(done), series + done);
        jump_matrix(&matrix, state, steps, &progress);
        done += steps;
        apply_matrix(column, column_length(done), &matrix);
    }

    int16_t scale = invert_scalar(progress.f0, MOD_Q);
    for (int i = 0; i < P; i++)
        h[i] = residue(scale * (int16_t)column[P - i].pair, MOD_Q);
    memset(h + P, 0, (PADDED - P) * sizeof *h);
}
