#include "good_thomas_rows.h"

#include <stdbool.h>

#include "neon/good_thomas_tables.h"
#include "neon/mod32.h"

enum {
    GOOD_THOMAS_EXTRA_LAYERS = GT_LAYERS - 7
}; /* beyond the split's one and two passes of three */

/* A node of the radix-2 tree is a run of blocks in one row. Node k splits by twiddle k into nodes
 * 2k and 2k + 1 of the next layer. A pass takes up to three layers at once. */
typedef struct {
    int layers;   /* so 2^layers vectors are in registers */
    int stride;   /* blocks between those vectors */
    bool inverse; /* merge the nodes instead, which doubles the polynomial at each layer */
    bool cyclic;  /* this is node 0, whose first twiddle in each layer is 1 */
} good_thomas_pass;

INLINE void good_thomas_layer(int32x4_t v[8], const int32x2_t w[8], int layer,
                              good_thomas_pass pass)
{
    int span = pass.layers - 1 - layer, distance = 1 << span;
    UNROLL
    for (int i = 0; i < 1 << (pass.layers - 1); i++) {
        int node = i >> span, at = i + node * distance;
        bool trivial = pass.cyclic && node == 0;
        int32x2_t twiddle = w[(1 << layer) + node];
        int32x4_t low = v[at], high = v[at + distance];
        if (!pass.inverse && !trivial)
            high = mod32_mul(high, twiddle);
        v[at] = vaddq_s32(low, high);
        high = vsubq_s32(low, high);
        v[at + distance] = pass.inverse && !trivial ? mod32_mul(high, twiddle) : high;
    }
}

INLINE void good_thomas_butterflies(int32_t *a, const int32x2_t w[8], good_thomas_pass pass)
{
    int32x4_t v[8];
    UNROLL
    for (int i = 0; i < 1 << pass.layers; i++)
        v[i] = vld1q_s32(a + 4 * pass.stride * i);
    UNROLL
    for (int layer = 0; layer < pass.layers; layer++)
        good_thomas_layer(v, w, pass.inverse ? pass.layers - 1 - layer : layer, pass);
    /* Merging leaves a plain sum in v[0]. Reducing it once, just below the top pass, is enough. */
    if (pass.inverse && pass.stride << pass.layers == GT_HALF_ROW / 8)
        v[0] = mod32_reduce(v[0]);
    UNROLL
    for (int i = 0; i < 1 << pass.layers; i++)
        vst1q_s32(a + 4 * pass.stride * i, v[i]);
}

/* Applies a pass to one node of every row. */
INLINE void good_thomas_node(int32_t *a, int node, good_thomas_pass pass)
{
    const int32_t *twiddles = pass.inverse ? gt_inverse_twiddles : gt_twiddles;
    int32x2_t w[8];
    UNROLL
    for (int layer = 0; layer < pass.layers; layer++) {
        UNROLL
        for (int i = 0; i < 1 << layer; i++)
            w[(1 << layer) + i] = vld1_s32(twiddles + 2 * (node << layer) + 2 * i);
    }
    a += 4 * (node * pass.stride << pass.layers);
    ROLLED
    for (int row = 0; row < GT_ROWS; row++) {
        ROLLED
        for (int i = 0; i < pass.stride; i++)
            good_thomas_butterflies(a + 4 * (row * GT_COLUMNS + i), w, pass);
    }
}

INLINE void good_thomas_nodes(int32_t *a, int first, good_thomas_pass pass)
{
    ROLLED
    for (int node = first; node * pass.stride << pass.layers < GT_COLUMNS; node++)
        good_thomas_node(a, node, pass);
}

INLINE void good_thomas_top_layers(int32_t *a, bool inverse)
{
    good_thomas_node(a, 0, (good_thomas_pass){3, GT_HALF_ROW / 8, inverse, true});
    good_thomas_nodes(a, 1, (good_thomas_pass){3, GT_HALF_ROW / 8, inverse, false});
}

INLINE void good_thomas_extra_layers(int32_t *a, bool inverse)
{
    if (GOOD_THOMAS_EXTRA_LAYERS > 0)
        good_thomas_nodes(a, 0, (good_thomas_pass){GOOD_THOMAS_EXTRA_LAYERS, 8, inverse, false});
}

NOINLINE void good_thomas_upper(int32_t *a)
{
    good_thomas_top_layers(a, false);
    good_thomas_extra_layers(a, false);
}

NOINLINE void good_thomas_lower(int32_t *a)
{
    good_thomas_nodes(a, 0, (good_thomas_pass){3, 1, false, false});
}

NOINLINE void good_thomas_lower_inverse(int32_t *a)
{
    good_thomas_nodes(a, 0, (good_thomas_pass){3, 1, true, false});
}

NOINLINE void good_thomas_upper_inverse(int32_t *a)
{
    good_thomas_extra_layers(a, true);
    good_thomas_top_layers(a, true);
}
