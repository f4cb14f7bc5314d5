/* Multiplication in Rq, as a Hankel matrix made from f times the reversal of g.
 *
 * Splits, by transposed Toom-Cook or Karatsuba, lead to products that fit in registers. Each
 * Toom-Cook split leaves a power of 2 in the result, and one last shift removes them all. So Q
 * decides which splits a set can afford. */
#include <string.h>

#include "hankel_leaf.h"
#include "karatsuba.h"
#include "poly.h"
#include "toom.h"

/* Three vectors make a leaf. */
#if SIMD_LANES == 8
#define SPLITS_OF_48(KARATSUBA) KARATSUBA(2, 48, 24)
#define LEAF_OF_48 24
#else
#define SPLITS_OF_48(KARATSUBA)
#define LEAF_OF_48 48
#endif

/* The ways of each split, outermost first. */
#if NTRU_N == 509
#define HANKEL_SPLITS(TOOM, KARATSUBA) TOOM(4, 512, 128) KARATSUBA(2, 128, 64) KARATSUBA(2, 64, 32)
#define HANKEL_SIZE 512
#define HANKEL_LEAF 32
#elif NTRU_N == 677
#define HANKEL_SPLITS(TOOM, KARATSUBA) TOOM(5, 720, 144) TOOM(3, 144, 48) SPLITS_OF_48(KARATSUBA)
#define HANKEL_SIZE 720
#define HANKEL_LEAF LEAF_OF_48
#elif NTRU_N == 701
#define HANKEL_SPLITS(TOOM, KARATSUBA) \
    TOOM(5, 720, 144) KARATSUBA(3, 144, 48) SPLITS_OF_48(KARATSUBA)
#define HANKEL_SIZE 720
#define HANKEL_LEAF LEAF_OF_48
#elif NTRU_N == 821
#define HANKEL_SPLITS(TOOM, KARATSUBA) TOOM(3, 864, 288) TOOM(3, 288, 96) TOOM(3, 96, 32)
#define HANKEL_SIZE 864
#define HANKEL_LEAF 32
#else
#error "choose the splits for this N"
#endif

#define HANKEL_NAMED(size) hankel_##size
#define HANKEL_OF(size) HANKEL_NAMED(size)

#define DECLARE_SPLIT(ways, size, block) static NOINLINE hankel_product hankel_##block;
#define DEFINE_SPLIT(product, blocks, ways, size, block)               \
    static NOINLINE void hankel_##size(uint16_t *w, const uint16_t *t) \
    {                                                                  \
        _Static_assert(size == ways * block, "blocks must tile");      \
        uint16_t scratch[blocks(ways) * block] ALIGNED;                \
        product(w, t, scratch, ways, block, hankel_##block);           \
    }
#define DEFINE_TOOM(...) DEFINE_SPLIT(toom_product, TOOM_SCRATCH, __VA_ARGS__)
#define DEFINE_KARATSUBA(...) DEFINE_SPLIT(karatsuba_product, KARATSUBA_SCRATCH, __VA_ARGS__)
#define BITS_OF_TOOM(ways, size, block) +TOOM_##ways##_LOST_BITS
#define BITS_OF_KARATSUBA(ways, size, block)

HANKEL_SPLITS(DECLARE_SPLIT, DECLARE_SPLIT)
HANKEL_SPLITS(DEFINE_TOOM, DEFINE_KARATSUBA)

static NOINLINE void HANKEL_OF(HANKEL_LEAF)(uint16_t *w, const uint16_t *t)
{
    hankel_leaf(w, t, HANKEL_LEAF / SIMD_LANES);
}

enum { LOST_BITS = HANKEL_SPLITS(BITS_OF_TOOM, BITS_OF_KARATSUBA) };

_Static_assert(LOST_BITS + LOG_Q <= 16, "a lane must hold the result under its power of 2");
_Static_assert(PADDED <= HANKEL_SIZE, "the matrix must cover the operands");

void rq_mul(uint16_t *h, const uint16_t *f, const uint16_t *g)
{
    /* t[MIDDLE + k] is coefficient k modulo N of f, for |k| < N, and w[MIDDLE - j] is g[j]. */
    enum { MIDDLE = HANKEL_SIZE - 1, SPARE = HANKEL_SIZE - PADDED };
    uint16_t t[2 * HANKEL_SIZE] ALIGNED, w[HANKEL_SIZE] ALIGNED;
    memset(t, 0, (MIDDLE - N) * sizeof *t);
    memset(t + MIDDLE + PADDED, 0, (SPARE + 1) * sizeof *t);
    for (int i = 0; i < SPARE; i += SIMD_LANES)
        simd_store16(w + i, (simd_u16){0});
    /* Downwards, so that the upper copy overwrites the padding of the lower. */
    for (int i = PADDED - SIMD_LANES; i >= 0; i -= SIMD_LANES) {
        simd_u16 part = simd_load16(f + i);
        simd_store16(t + MIDDLE - N + i, part);
        simd_store16(t + MIDDLE + i, part);
        simd_store16(w + HANKEL_SIZE - SIMD_LANES - i, simd_reverse(simd_load16(g + i)));
    }

    HANKEL_OF(HANKEL_SIZE)(w, t);

    for (int i = 0; i < N; i += SIMD_LANES)
        simd_store16(h + i, simd_load16(w + i) >> LOST_BITS & (Q - 1));
    memset(h + N, 0, (PADDED - N) * sizeof *h);
}
