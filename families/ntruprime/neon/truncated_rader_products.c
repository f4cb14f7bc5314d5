/* The base products of the truncated Rader multiplier. With c = w17^i w3^j, a cell holds
 *
 *   two real rings       x^8 = c and x^8 = -c: a Toeplitz product each
 *   one complex ring     x^8 = cw with w^2 = -1: three, since for matrices R and I
 *                        (R + Iw)(r + sw) = I(r - s) + (R - I)r + (I(r - s) + (R + I)s)w
 *
 * While one cell is multiplied, the matrices of the next are stored, so that no unaligned load
 * waits for a store, and the products of the previous one get their last reduction.
 */
#include <stddef.h>

#include "neon/truncated_rader_tables.h"
#include "toeplitz.h"
#include "truncated_rader.h"

enum { TRADER_FIRST_CELL = 3, TRADER_LAST_CELL = 50 };

typedef struct {
    toeplitz plus, minus, imaginary, difference, sum;
} trader_matrices;

/* A vector of b, and the two halves of its Barrett product by a weight. */
typedef struct {
    int16x8_t plain, product, quotient;
} trader_twist;

#define TRADER_TWIST(v, weights, part)                                             \
    trader_begin_twist((v)[part], vmulq_laneq_s16((v)[part], weights, 2 * (part)), \
                       vqrdmulhq_laneq_s16((v)[part], weights, 2 * (part) + 1))

INLINE trader_twist trader_begin_twist(int16x8_t plain, int16x8_t product, int16x8_t quotient)
{
    product = pin(product);
    return (trader_twist){plain, product, pin(quotient)};
}

INLINE int16x8_t trader_end_twist(trader_twist twist)
{
    return pin(vmlsq_s16(twist.product, twist.quotient, modulus()));
}

INLINE void trader_load_parts(int16x8_t v[4], const int16_t *cell, int first, int count)
{
    UNROLL
    for (int k = 0; k < count; k++)
        v[first + k] = pin(vld1q_s16(cell + 8 * (first + k)));
}

INLINE void trader_set_real(toeplitz *matrix, trader_twist b)
{
    toeplitz_set_plain(matrix, b.plain);
    toeplitz_set_wrapped(matrix, trader_end_twist(b));
}

/* cw(r + sw) = -cs + crw, so each part wraps around into the other's matrix. */
INLINE void trader_set_complex(trader_matrices *m, trader_twist real, trader_twist imaginary)
{
    int16x8_t wrapped_imaginary = trader_end_twist(real);
    toeplitz_set_plain(&m->difference, pin(vsubq_s16(real.plain, imaginary.plain)));
    int16x8_t wrapped_real = trader_end_twist(imaginary);
    toeplitz_set_plain(&m->sum, pin(vaddq_s16(real.plain, imaginary.plain)));
    toeplitz_set_plain(&m->imaginary, imaginary.plain);
    toeplitz_set_wrapped(&m->imaginary, wrapped_imaginary);
    toeplitz_set_wrapped(&m->difference, pin(vsubq_s16(wrapped_real, wrapped_imaginary)));
    toeplitz_set_wrapped(&m->sum, pin(vaddq_s16(wrapped_real, wrapped_imaginary)));
}

INLINE void trader_set_first(trader_matrices *m, const int16_t *b, const int16_t *weight_row)
{
    int16x8_t weights = vld1q_s16(weight_row), v[4];
    trader_load_parts(v, b, 0, 4);
    trader_set_real(&m->plus, TRADER_TWIST(v, weights, TRADER_PLUS));
    trader_set_real(&m->minus, TRADER_TWIST(v, weights, TRADER_MINUS));
    trader_set_complex(m, TRADER_TWIST(v, weights, TRADER_REAL),
                       TRADER_TWIST(v, weights, TRADER_IMAGINARY));
}

/* The complex parts are sums of twice as many products, and need the closer quotient. */
INLINE void trader_store_cell(int16_t *cell, const int16x8_t products[4])
{
    UNROLL
    for (int part = TRADER_PLUS; part <= TRADER_MINUS; part++)
        vst1q_s16(cell + 8 * part, shift_reduce(products[part]));
    UNROLL
    for (int part = TRADER_REAL; part <= TRADER_IMAGINARY; part++)
        vst1q_s16(cell + 8 * part, fine_shift_reduce(products[part]));
}

/* products = m * a. Also sets `next` from the cell b and its weights. */
INLINE void trader_multiply_cell(int16x8_t products[4], const trader_matrices *m,
                                 const int16x8_t a[4], trader_matrices *next, const int16_t *b,
                                 const int16_t *weight_row)
{
    wide_sum sums[4];
    int16x8_t v[4];
    sums[TRADER_PLUS] = toeplitz_product(NULL, &m->plus, a[TRADER_PLUS]);
    int16x8_t difference = pin(vsubq_s16(a[TRADER_REAL], a[TRADER_IMAGINARY]));
    sums[TRADER_MINUS] = toeplitz_product(NULL, &m->minus, a[TRADER_MINUS]);

    int16x8_t weights = pin(vld1q_s16(weight_row));
    trader_load_parts(v, b, TRADER_REAL, 2);
    wide_sum shared = toeplitz_product(NULL, &m->imaginary, difference);
    trader_twist real = TRADER_TWIST(v, weights, TRADER_REAL);
    trader_twist imaginary = TRADER_TWIST(v, weights, TRADER_IMAGINARY);
    sums[TRADER_REAL] = toeplitz_product(NULL, &m->difference, a[TRADER_REAL]);
    trader_set_complex(next, real, imaginary);
    sums[TRADER_REAL] = wide_add(sums[TRADER_REAL], shared);

    trader_load_parts(v, b, TRADER_PLUS, 2);
    sums[TRADER_IMAGINARY] = toeplitz_product(&shared, &m->sum, a[TRADER_IMAGINARY]);
    trader_twist plus = TRADER_TWIST(v, weights, TRADER_PLUS);
    trader_twist minus = TRADER_TWIST(v, weights, TRADER_MINUS);
    UNROLL
    for (int i = 0; i < 4 + MONTGOMERY_DELAY; i++)
        montgomery_pass(products, sums, 4, i);
    trader_set_real(&next->plus, plus);
    trader_set_real(&next->minus, minus);
}

NOINLINE void trader_products(int16_t *a, const int16_t *b)
{
    const int16x8_t zero = vdupq_n_s16(0);
    int16x8_t products[4] = {zero, zero, zero, zero}, operands[4];
    trader_matrices buffers[2], *current = buffers, *next = buffers + 1;
    trader_set_first(current, b + TRADER_FIRST_CELL * TRADER_CELL,
                     trader_weights[TRADER_FIRST_CELL]);
    ROLLED
    for (int n = TRADER_FIRST_CELL; n <= TRADER_LAST_CELL; n++) {
        int ahead = n + (n < TRADER_LAST_CELL);
        trader_load_parts(operands, a + n * TRADER_CELL, 0, 4);
        trader_store_cell(a + (n - 1) * TRADER_CELL, products);
        trader_multiply_cell(products, current, operands, next, b + ahead * TRADER_CELL,
                             trader_weights[ahead]);
        trader_matrices *used = current;
        current = next;
        next = used;
    }
    trader_store_cell(a + TRADER_LAST_CELL * TRADER_CELL, products);
}
