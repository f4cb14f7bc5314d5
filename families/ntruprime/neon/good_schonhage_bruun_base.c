/* The 96 products modulo x^32 + 1, each split by two Bruun layers into four of size 8.
 *
 * The first layer acts on whole vectors. For the second, batches of eight elements are transposed
 * in place: vector r of element i then holds coefficient i of ring r, one element to a lane.
 */
#include "good_schonhage_bruun.h"
#include "neon/transpose.h"
#include "product8.h"

enum { SCHONHAGE_BATCH = 8 * GSB_ELEMENT };

/* Splits one factor of degree 16, for a batch. Reducing the two shared terms bounds all four
 * outputs. */
INLINE void schonhage_split_half(int16_t *half, lane_factor alpha, lane_factor gamma)
{
    int16x8_t v[16];
    gsb_load(v, half, 8, GSB_ELEMENT);
    transpose_8x8(v);
    gsb_load(v + 8, half + 8, 8, GSB_ELEMENT);
    transpose_8x8(v + 8);
    UNROLL
    for (int i = 0; i < 4; i++) {
        int16x8_t *a = v + i;
        bruun_combine(a, 4, barrett_reduce(vsubq_s16(a[0], a[8])),
                      barrett_reduce(barrett_mla(a[4], a[12], gamma.w, gamma.scaled)),
                      lane_factor_mul(a[8], alpha), lane_factor_mul(a[12], alpha));
    }
    gsb_store(half, v, 8, GSB_ELEMENT);
    gsb_store(half + 8, v + 8, 8, GSB_ELEMENT);
}

/* In: as gsb_schonhage leaves it. Out: within +-6200. */
NOINLINE void gsb_bruun(int16_t *spectrum)
{
    ROLLED
    for (int i = 0; i < GSB_SPECTRUM; i += GSB_ELEMENT) {
        int16x8_t v[4];
        gsb_load(v, spectrum + i, 4, 8);
        bruun_sqrt2_butterfly(v, 1, LANE_FACTOR(GSB_SQRT2));
        gsb_store(spectrum + i, v, 4, 8);
    }
    ROLLED
    for (int i = 0; i < GSB_SPECTRUM; i += SCHONHAGE_BATCH)
        schonhage_split_half(spectrum + i, LANE_FACTOR(GSB_ALPHA_PLUS),
                             LANE_FACTOR(GSB_GAMMA_PLUS));
    ROLLED
    for (int i = 16; i < GSB_SPECTRUM; i += SCHONHAGE_BATCH)
        schonhage_split_half(spectrum + i, LANE_FACTOR(GSB_ALPHA_MINUS),
                             LANE_FACTOR(GSB_GAMMA_MINUS));
}

/* spectrum <- spectrum * other / 2^16. In: within +-6200. Out: within +-7900. */
NOINLINE void gsb_trinomial_products(int16_t *spectrum, const int16_t *other)
{
    static const int16_t alphas[4][2] = {
        {GSB_ALPHA_PLUS, BARRETT_SCALED(GSB_ALPHA_PLUS)},
        {-GSB_ALPHA_PLUS, BARRETT_SCALED(-GSB_ALPHA_PLUS)},
        {GSB_ALPHA_MINUS, BARRETT_SCALED(GSB_ALPHA_MINUS)},
        {-GSB_ALPHA_MINUS, BARRETT_SCALED(-GSB_ALPHA_MINUS)},
    };
    ROLLED
    for (int ring = 0; ring < 4; ring++) {
        lane_factor alpha = {vdupq_n_s16(alphas[ring][0]), vdupq_n_s16(alphas[ring][1])};
        ROLLED
        for (int i = 8 * ring; i < GSB_SPECTRUM; i += SCHONHAGE_BATCH) {
            int16x8_t a[8], b[8], c[8];
            gsb_load(b, other + i, 8, GSB_ELEMENT);
            gsb_load(a, spectrum + i, 8, GSB_ELEMENT);
            product8_unit_trinomial(c, a, b, alpha);
            gsb_store(spectrum + i, c, 8, GSB_ELEMENT);
        }
    }
}

INLINE void schonhage_join_half(int16_t *half, lane_factor over_alpha, lane_factor gamma)
{
    int16x8_t v[16];
    gsb_load(v, half, 8, GSB_ELEMENT);
    gsb_load(v + 8, half + 8, 8, GSB_ELEMENT);
    UNROLL
    for (int i = 0; i < 4; i++) {
        bruun_unit_inverse(v + i, 4, over_alpha, gamma);
        v[i] = barrett_reduce(v[i]);
        v[i + 4] = barrett_reduce(v[i + 4]);
    }
    transpose_8x8(v + 8);
    gsb_store(half + 8, v + 8, 8, GSB_ELEMENT);
    transpose_8x8(v);
    gsb_store(half, v, 8, GSB_ELEMENT);
}

/* Undoes gsb_bruun, times 4. In: within +-7900. Out: within +-9700. */
NOINLINE void gsb_bruun_inverse(int16_t *spectrum)
{
    ROLLED
    for (int i = 0; i < GSB_SPECTRUM; i += SCHONHAGE_BATCH)
        schonhage_join_half(spectrum + i, LANE_FACTOR(GSB_OVER_ALPHA_PLUS),
                            LANE_FACTOR(GSB_GAMMA_PLUS));
    ROLLED
    for (int i = 16; i < GSB_SPECTRUM; i += SCHONHAGE_BATCH)
        schonhage_join_half(spectrum + i, LANE_FACTOR(GSB_OVER_ALPHA_MINUS),
                            LANE_FACTOR(GSB_GAMMA_MINUS));
    ROLLED
    for (int i = 0; i < GSB_SPECTRUM; i += GSB_ELEMENT) {
        int16x8_t v[4];
        gsb_load(v, spectrum + i, 4, 8);
        bruun_sqrt2_inverse(v, 1, LANE_FACTOR(GSB_OVER_SQRT2));
        gsb_store(spectrum + i, v, 4, 8);
    }
}
