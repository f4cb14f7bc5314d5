/* Inversion modulo 3, or 2, and a polynomial of degree n, by 2n - 1 bitsliced divsteps (Bernstein
 * and Yang, ePrint 2019/266). Define MOD3_DEGREE as n first.
 *
 * f and g start as the reversals of the modulus and of the input, v as 0 and r as 1. With
 * c = -g(0)/f(0), and a swap when delta > 0 and c != 0, one step is, up to a unit,
 *     (f, g) <- (swap ? g : f, (g + c*f)/x)
 *     (v, r) <- (swap ? r : v, (r + c*v)/x).
 * One pass runs (f, g) and records the decisions. A second replays them on (v, r), so that each
 * pair has the registers to itself.
 *
 * Each pass works on just the blocks of 256 coefficients that it needs. With k steps to go, only
 * the low k coefficients of f and g matter. After k steps, v and r lie between x^-k and 1; once
 * that outgrows all the blocks they wrap around, which does no harm, as the final v spans at most n
 * coefficients.
 */
#ifndef KEMRIG_NEON_MOD3_INVERSE_H
#define KEMRIG_NEON_MOD3_INVERSE_H

#include <arm_neon.h>
#include <string.h>

#include "compiler.h"
#include "ct.h"

enum {
    SLICED_STEPS = 2 * MOD3_DEGREE - 1,
    SLICED_BLOCK = 256,
    SLICED_BLOCKS = MOD3_DEGREE / SLICED_BLOCK + 1,
    SLICED_LENGTH = SLICED_BLOCK * SLICED_BLOCKS,
};

/* 128 coefficients, one bit of each in each plane. The sign of a zero is arbitrary, and
 * modulo 2 there are no signs. */
typedef struct {
    uint8x16_t nonzero, negative;
} trit_planes;

/* With b blocks, coefficient 32(b*bit + k) + 2*lane + parity is in at[k][parity]. A shift by one
 * coefficient then renames half of the vectors, and moves the others by one lane. */
typedef struct {
    trit_planes at[SLICED_BLOCKS][2];
} sliced_poly;

/* The masks of one step, in every lane and as recorded. */
typedef struct {
    trit_planes c;
    uint8x16_t swap;
} step_decision;

typedef struct {
    uint8_t nonzero[SLICED_STEPS], negative[SLICED_STEPS], swap[SLICED_STEPS];
} step_record;

/* Reads blocks * SLICED_BLOCK coefficients. */
static NOINLINE void slice_trits(sliced_poly *a, const int8_t *trits, int blocks)
{
    for (int k = 0; k < blocks; k++) {
        trit_planes planes[2] = {0};
        UNROLL
        for (int bit = 7; bit >= 0; bit--) {
            uint8x16x2_t chunk = vld2q_u8((const uint8_t *)trits + 32 * (blocks * bit + k));
            UNROLL
            for (int parity = 0; parity < 2; parity++) {
                uint8x16_t t = chunk.val[parity];
                planes[parity].negative =
                    vsliq_n_u8(vcltzq_s8(vreinterpretq_s8_u8(t)), planes[parity].negative, 1);
                planes[parity].nonzero = vsliq_n_u8(t, planes[parity].nonzero, 1);
            }
        }
        a->at[k][0] = planes[0];
        a->at[k][1] = planes[1];
    }
}

static NOINLINE void unslice_trits(int8_t *trits, const sliced_poly *a, int blocks)
{
    for (int k = 0; k < blocks; k++) {
        trit_planes planes[2] = {a->at[k][0], a->at[k][1]};
        UNROLL
        for (int bit = 0; bit < 8; bit++) {
            uint8x16_t select = vdupq_n_u8((uint8_t)(1 << bit));
            uint8x16x2_t chunk;
            UNROLL
            for (int parity = 0; parity < 2; parity++) {
                uint8x16_t sign =
                    vorrq_u8(vtstq_u8(planes[parity].negative, select), vdupq_n_u8(1));
                chunk.val[parity] = vandq_u8(sign, vtstq_u8(planes[parity].nonzero, select));
            }
            vst2q_u8((uint8_t *)trits + 32 * (blocks * bit + k), chunk);
        }
    }
}

/* The slicing functions take addresses, so the loops work on copies that can stay in registers. */
INLINE void copy_sliced(sliced_poly *to, const sliced_poly *from, int blocks)
{
    UNROLL
    for (int k = 0; k < blocks; k++) {
        to->at[k][0] = from->at[k][0];
        to->at[k][1] = from->at[k][1];
    }
}

/* a <- swap ? b : a. Returns b + c*a, for the old a. */
INLINE trit_planes eliminate_trits(trit_planes *a, trit_planes b, step_decision d, int prime)
{
    uint8x16_t nonzero = vandq_u8(a->nonzero, d.c.nonzero);
    a->nonzero = vbslq_u8(d.swap, b.nonzero, a->nonzero);
    if (prime == 2)
        return (trit_planes){veorq_u8(nonzero, b.nonzero), vdupq_n_u8(0)};
    uint8x16_t negative = veorq_u8(a->negative, d.c.negative);
    /* Where c*a is not zero, the sum has its sign if b is zero, and else the opposite or none. It
     * has none if that is b's sign. */
    uint8x16_t sign = vbslq_u8(nonzero, veorq_u8(negative, b.nonzero), b.negative);
    a->negative = vbslq_u8(d.swap, b.negative, a->negative);
    return (trit_planes){vorrq_u8(veorq_u8(nonzero, b.nonzero), veorq_u8(sign, b.negative)), sign};
}

INLINE uint8x16_t next_bits(uint8x16_t a, int wrap)
{
    return wrap ? vsraq_n_u8(vshlq_n_u8(a, 7), a, 1) : vshrq_n_u8(a, 1);
}

INLINE trit_planes next_lanes(trit_planes a, trit_planes above, int prime)
{
    return (trit_planes){vextq_u8(a.nonzero, above.nonzero, 1),
                         prime == 2 ? vdupq_n_u8(0) : vextq_u8(a.negative, above.negative, 1)};
}

/* (a, b) <- (swap ? b : a, (b + c*a)/x). The constant term is dropped, or wraps to the top. */
INLINE void sliced_divstep(sliced_poly *a, sliced_poly *b, step_decision d, int blocks, int wrap,
                           int prime)
{
    trit_planes below = b->at[0][0], top = below;
    UNROLL
    for (int k = 0; k < blocks; k++) {
        trit_planes even = eliminate_trits(&a->at[k][0], b->at[k][0], d, prime);
        b->at[k][0] = eliminate_trits(&a->at[k][1], b->at[k][1], d, prime);
        __asm__ volatile(""); /* GCC spills if it mixes the blocks */
        if (k == 0)
            top = (trit_planes){next_bits(even.nonzero, wrap), next_bits(even.negative, wrap)};
        else
            b->at[k - 1][1] = next_lanes(below, even, prime);
        below = even;
    }
    b->at[blocks - 1][1] = next_lanes(below, top, prime);
}

INLINE uint8x16_t constant_term_mask(uint8x16_t plane)
{
    uint8x16_t mask = vtstq_u8(vdupq_laneq_u8(plane, 0), vdupq_n_u8(1));
    __asm__("" : "+w"(mask)); /* as ct_opaque */
    return mask;
}

/* Makes and records a step's decision, from the first planes of f and g, and updates delta. */
INLINE step_decision decide_step(step_record *record, int step, int16x8_t *delta, trit_planes f,
                                 trit_planes g, int prime)
{
    step_decision d;
    d.c.nonzero = constant_term_mask(g.nonzero);
    d.c.negative = vmvnq_u8(constant_term_mask(veorq_u8(f.negative, g.negative)));
    d.swap = vandq_u8(d.c.nonzero, vreinterpretq_u8_u16(vcgtzq_s16(*delta)));
    int16x8_t swap = vreinterpretq_s16_u8(d.swap);
    *delta = vaddq_s16(vsubq_s16(veorq_s16(*delta, swap), swap), vdupq_n_s16(1));
    vst1q_lane_u8(&record->nonzero[step], d.c.nonzero, 0);
    if (prime == 3)
        vst1q_lane_u8(&record->negative[step], d.c.negative, 0);
    vst1q_lane_u8(&record->swap[step], d.swap, 0);
    return d;
}

INLINE step_decision recall_step(const step_record *record, int step, int prime)
{
    trit_planes c = {vld1q_dup_u8(&record->nonzero[step]),
                     prime == 2 ? vdupq_n_u8(0) : vld1q_dup_u8(&record->negative[step])};
    return (step_decision){c, vld1q_dup_u8(&record->swap[step])};
}

/* Steps first to last - 1, on blocks * SLICED_BLOCK coefficients: decided if there is a delta,
 * which is in every lane, and otherwise replayed. */
INLINE void run_steps(int8_t *a_trits, int8_t *b_trits, step_record *record, int16x8_t *delta,
                      int first, int last, int blocks, int prime)
{
    sliced_poly stored[2], a, b;
    slice_trits(&stored[0], a_trits, blocks);
    slice_trits(&stored[1], b_trits, blocks);
    copy_sliced(&a, &stored[0], blocks);
    copy_sliced(&b, &stored[1], blocks);
    ROLLED
    for (int step = first; step < last; step++) {
        step_decision d = delta ? decide_step(record, step, delta, a.at[0][0], b.at[0][0], prime)
                                : recall_step(record, step, prime);
        sliced_divstep(&a, &b, d, blocks, !delta && blocks == SLICED_BLOCKS, prime);
    }
    copy_sliced(&stored[0], &a, blocks);
    copy_sliced(&stored[1], &b, blocks);
    unslice_trits(a_trits, &stored[0], blocks);
    unslice_trits(b_trits, &stored[1], blocks);
}

/* to[i] = sign * from[MOD3_DEGREE - 1 - i] for i < MOD3_DEGREE. */
static void reverse_trits(int8_t *to, const int8_t *from, int8_t sign)
{
    for (int i = 0; i < MOD3_DEGREE; i += 16) {
        int at = i < MOD3_DEGREE - 16 ? i : MOD3_DEGREE - 16;
        int8x16_t t = vrev64q_s8(vld1q_s8(from + MOD3_DEGREE - 16 - at));
        vst1q_s8(to + at, vmulq_s8(vextq_s8(t, t, 8), vdupq_n_s8(sign)));
    }
}

/* Returns 1/f(0) for the final f, or 0 if the input has no inverse. */
INLINE int8_t decide_all_steps(step_record *record, const int8_t *input, const int8_t *modulus,
                               int prime)
{
    int8_t f[SLICED_LENGTH] ALIGNED = {0}, g[SLICED_LENGTH] ALIGNED = {0};
    memcpy(f, modulus, MOD3_DEGREE + 1);
    reverse_trits(g, input, 1);
    int16x8_t delta = vdupq_n_s16(1);
    UNROLL
    for (int blocks = SLICED_BLOCKS; blocks > 0; blocks--) {
        int first = blocks == SLICED_BLOCKS ? 0 : SLICED_STEPS - blocks * SLICED_BLOCK;
        run_steps(f, g, record, &delta, first, SLICED_STEPS - (blocks - 1) * SLICED_BLOCK, blocks,
                  prime);
    }
    return (int8_t)(f[0] & ~ct_nonzero_mask((uint16_t)vgetq_lane_s16(delta, 0)));
}

/* h = scale times the reversal of x^(SLICED_STEPS - 1) v. */
INLINE void replay_all_steps(int8_t *h, step_record *record, int8_t scale, int prime)
{
    /* r starts at the top, so that the blocks in use grow downwards. */
    int8_t both[2 * SLICED_LENGTH] ALIGNED = {0}, *v = both, *r = both + SLICED_LENGTH;
    r[SLICED_LENGTH - 1] = 1;
    UNROLL
    for (int blocks = 1; blocks <= SLICED_BLOCKS; blocks++) {
        int first = blocks == 1 ? 0 : (blocks - 1) * SLICED_BLOCK - 1;
        int last = blocks == SLICED_BLOCKS ? SLICED_STEPS : blocks * SLICED_BLOCK - 1;
        int unused = SLICED_LENGTH - blocks * SLICED_BLOCK;
        run_steps(v + unused, r + unused, record, NULL, first, last, blocks, prime);
    }
    memcpy(r, v, SLICED_LENGTH); /* v twice over holds each of its rotations */
    reverse_trits(h, both + (2 * SLICED_LENGTH - SLICED_STEPS) % SLICED_LENGTH, scale);
}

/* h = 1/g, returning 0; or h = 0, returning -1. Both have n coefficients, in {-1, 0, 1} or {0, 1}.
 * The modulus comes highest degree first. The prime is a constant. */
INLINE int sliced_inverse(int8_t *h, const int8_t *g, const int8_t *modulus, int prime)
{
    step_record record;
    int8_t scale = decide_all_steps(&record, g, modulus, prime);
    replay_all_steps(h, &record, scale, prime);
    return (scale & 1) - 1;
}

INLINE int mod3_inverse(int8_t *h, const int8_t *g, const int8_t *modulus)
{
    return sliced_inverse(h, g, modulus, 3);
}

#endif
