/* Inversion in R3 by 2P - 1 bitsliced divsteps (Bernstein and Yang, ePrint 2019/266).
 *
 * f and g start as the reversals of the modulus and of the input, v as 0 and r as 1. With
 * c = -g(0)/f(0), and a swap when delta > 0 and c != 0, one step is
 *     (f, g) <- (swap ? g : f,      (g + c*f)/x)
 *     (v, r) <- (x*(swap ? r : v),  r + c*v)
 * which is the paper's step up to a unit. One pass runs (f, g) and records the decisions; a second
 * replays them on (v, r), so that each pair has the registers to itself. Only the low k
 * coefficients of f and g matter with k steps to go, and v and r have at most k + 1 after k steps:
 * each pass works on just the blocks of 256 coefficients that these need.
 */
#include <arm_neon.h>
#include <string.h>

#include "compiler.h"
#include "ct.h"
#include "poly.h"

enum {
    R3_STEPS = 2 * P - 1,
    R3_BLOCK = 256,
    R3_BLOCKS = P / R3_BLOCK + 1,
    R3_LENGTH = R3_BLOCK * R3_BLOCKS,
};

/* 128 coefficients, one bit of each in each plane. The sign of a zero is arbitrary. */
typedef struct {
    uint8x16_t nonzero, negative;
} trit_planes;

/* With b blocks, coefficient 32(b*bit + k) + 2*lane + parity is in at[k][parity]. A shift by one
 * coefficient then renames half of the vectors, and moves the others by one lane. */
typedef struct {
    trit_planes at[R3_BLOCKS][2];
} sliced_poly;

/* The masks of one step, in every lane and as recorded. */
typedef struct {
    trit_planes c;
    uint8x16_t swap;
} r3_decision;

typedef struct {
    uint8_t nonzero[R3_STEPS], negative[R3_STEPS], swap[R3_STEPS];
} r3_record;

/* Reads blocks * R3_BLOCK coefficients. */
INLINE void slice_trits(sliced_poly *a, const int8_t *trits, int blocks)
{
    UNROLL
    for (int k = 0; k < blocks; k++) {
        trit_planes planes[2] = {0};
        UNROLL
        for (int bit = 0; bit < 8; bit++) {
            int8x16x2_t chunk = vld2q_s8(trits + 32 * (blocks * bit + k));
            UNROLL
            for (int parity = 0; parity < 2; parity++) {
                uint8x16_t t = vreinterpretq_u8_s8(chunk.val[parity]);
                trit_planes *to = &planes[parity];
                to->nonzero = vbslq_u8(vdupq_n_u8(1 << bit), vtstq_u8(t, t), to->nonzero);
                to->negative =
                    vbslq_u8(vdupq_n_u8(1 << bit), vcltzq_s8(chunk.val[parity]), to->negative);
            }
        }
        a->at[k][0] = planes[0];
        a->at[k][1] = planes[1];
    }
}

INLINE void unslice_trits(int8_t *trits, const sliced_poly *a, int blocks)
{
    ROLLED
    for (int bit = 0; bit < 8; bit++) {
        uint8x16_t select = vdupq_n_u8((uint8_t)(1 << bit));
        UNROLL
        for (int k = 0; k < blocks; k++) {
            int8x16x2_t chunk;
            UNROLL
            for (int parity = 0; parity < 2; parity++) {
                trit_planes t = a->at[k][parity];
                uint8x16_t sign = vorrq_u8(vtstq_u8(t.negative, select), vdupq_n_u8(1));
                chunk.val[parity] =
                    vreinterpretq_s8_u8(vandq_u8(sign, vtstq_u8(t.nonzero, select)));
            }
            vst2q_s8(trits + 32 * (blocks * bit + k), chunk);
        }
    }
}

/* (a, b) <- (swap ? b : a, b + c*a). */
INLINE void eliminate_trits(trit_planes *a, trit_planes *b, r3_decision d)
{
    uint8x16_t nonzero = vandq_u8(a->nonzero, d.c.nonzero);
    uint8x16_t negative = veorq_u8(a->negative, d.c.negative);
    /* Where c*a is not zero, it gives the sum its own sign if b is zero, else the opposite. */
    uint8x16_t flip = vandq_u8(nonzero, veorq_u8(veorq_u8(negative, b->nonzero), b->negative));
    a->nonzero = vbslq_u8(d.swap, b->nonzero, a->nonzero);
    a->negative = vbslq_u8(d.swap, b->negative, a->negative);
    b->nonzero = vorrq_u8(veorq_u8(nonzero, b->nonzero), flip);
    b->negative = veorq_u8(b->negative, flip);
}

INLINE void eliminate_sliced(sliced_poly *a, sliced_poly *b, r3_decision d, int blocks)
{
    UNROLL
    for (int k = 0; k < blocks; k++) {
        eliminate_trits(&a->at[k][0], &b->at[k][0], d);
        eliminate_trits(&a->at[k][1], &b->at[k][1], d);
    }
}

INLINE void sliced_over_x(sliced_poly *a, int blocks)
{
    trit_planes first = a->at[0][0];
    trit_planes wrapped = {vshrq_n_u8(first.nonzero, 1), vshrq_n_u8(first.negative, 1)};
    UNROLL
    for (int k = 0; k < blocks; k++) {
        trit_planes even = a->at[k][0], next = k + 1 < blocks ? a->at[k + 1][0] : wrapped;
        a->at[k][0] = a->at[k][1];
        a->at[k][1].nonzero = vextq_u8(even.nonzero, next.nonzero, 1);
        a->at[k][1].negative = vextq_u8(even.negative, next.negative, 1);
    }
}

INLINE void sliced_times_x(sliced_poly *a, int blocks)
{
    trit_planes last = a->at[blocks - 1][1];
    trit_planes previous = {vshlq_n_u8(last.nonzero, 1), vshlq_n_u8(last.negative, 1)};
    UNROLL
    for (int k = 0; k < blocks; k++) {
        trit_planes odd = a->at[k][1];
        a->at[k][1] = a->at[k][0];
        a->at[k][0].nonzero = vextq_u8(previous.nonzero, odd.nonzero, 15);
        a->at[k][0].negative = vextq_u8(previous.negative, odd.negative, 15);
        previous = odd;
    }
}

INLINE uint8x16_t constant_term_mask(uint8x16_t plane)
{
    return vtstq_u8(vdupq_laneq_u8(plane, 0), vdupq_n_u8(1));
}

/* Steps first to last - 1 on (f, g). delta is in every lane. */
INLINE void decide_steps(r3_record *record, int16x8_t *delta, int8_t *f_trits, int8_t *g_trits,
                         int first, int last, int blocks)
{
    sliced_poly f, g;
    slice_trits(&f, f_trits, blocks);
    slice_trits(&g, g_trits, blocks);
    ROLLED
    for (int step = first; step < last; step++) {
        r3_decision d;
        d.c.nonzero = constant_term_mask(g.at[0][0].nonzero);
        d.c.negative =
            vmvnq_u8(constant_term_mask(veorq_u8(f.at[0][0].negative, g.at[0][0].negative)));
        d.swap = vandq_u8(d.c.nonzero, vreinterpretq_u8_u16(vcgtzq_s16(*delta)));
        int16x8_t swap = vreinterpretq_s16_u8(d.swap);
        *delta = vaddq_s16(vsubq_s16(veorq_s16(*delta, swap), swap), vdupq_n_s16(1));
        vst1q_lane_u8(&record->nonzero[step], d.c.nonzero, 0);
        vst1q_lane_u8(&record->negative[step], d.c.negative, 0);
        vst1q_lane_u8(&record->swap[step], d.swap, 0);
        eliminate_sliced(&f, &g, d, blocks);
        sliced_over_x(&g, blocks);
    }
    unslice_trits(f_trits, &f, blocks);
    unslice_trits(g_trits, &g, blocks);
}

INLINE void replay_steps(int8_t *v_trits, int8_t *r_trits, const r3_record *record, int first,
                         int last, int blocks)
{
    sliced_poly v, r;
    slice_trits(&v, v_trits, blocks);
    slice_trits(&r, r_trits, blocks);
    ROLLED
    for (int step = first; step < last; step++) {
        r3_decision d = {
            {vld1q_dup_u8(&record->nonzero[step]), vld1q_dup_u8(&record->negative[step])},
            vld1q_dup_u8(&record->swap[step])};
        sliced_times_x(&v, blocks);
        eliminate_sliced(&v, &r, d, blocks);
    }
    unslice_trits(v_trits, &v, blocks);
    unslice_trits(r_trits, &r, blocks);
}

/* to[i] = sign * from[P - 1 - i] for i < P. */
static void reverse_trits(int8_t *to, const int8_t *from, int8_t sign)
{
    for (int i = 0; i < P; i += 16) {
        int at = i < P - 16 ? i : P - 16;
        int8x16_t t = vrev64q_s8(vld1q_s8(from + P - 16 - at));
        vst1q_s8(to + at, vmulq_s8(vextq_s8(t, t, 8), vdupq_n_s8(sign)));
    }
}

int r3_inv(int8_t *h, const int8_t *g)
{
    r3_record record;
    int8_t a[R3_LENGTH] ALIGNED = {0}, b[R3_LENGTH] ALIGNED = {0};
    a[0] = 1;
    a[P - 1] = a[P] = -1;
    reverse_trits(b, g, 1);
    int16x8_t delta = vdupq_n_s16(1);
    UNROLL
    for (int blocks = R3_BLOCKS; blocks > 0; blocks--)
        decide_steps(&record, &delta, a, b, blocks == R3_BLOCKS ? 0 : R3_STEPS - blocks * R3_BLOCK,
                     R3_STEPS - (blocks - 1) * R3_BLOCK, blocks);
    int failure = ct_nonzero_mask((uint16_t)vgetq_lane_s16(delta, 0));
    int8_t scale = (int8_t)(a[0] & ~failure);

    memset(a, 0, sizeof a);
    memset(b, 0, sizeof b);
    b[0] = 1;
    UNROLL
    for (int blocks = 1; blocks <= R3_BLOCKS; blocks++)
        replay_steps(a, b, &record, (blocks - 1) * R3_BLOCK,
                     blocks == R3_BLOCKS ? R3_STEPS : blocks * R3_BLOCK, blocks);
    reverse_trits(h, a, scale);
    memset(h + P, 0, PADDED - P);
    return failure;
}
