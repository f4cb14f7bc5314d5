/* Batcher's merge exchange (Knuth, TAOCP 5.2.2, Algorithm M) on at most 16 vectors, lane by lane.
 */
#ifndef KEMRIG_SORT_NETWORK_H
#define KEMRIG_SORT_NETWORK_H

#include "compiler.h"

/* Defines sort_registers, from an order_lanes on this type. */
/* clang-format off */
#define DEFINE_SORT_REGISTERS(vector)                                           \
    INLINE void sort_registers(vector *v, int count)                            \
    {                                                                           \
        UNROLL                                                                  \
        for (int log_p = 3; log_p >= 0; log_p--) {                              \
            int p = 1 << log_p;                                                 \
            UNROLL                                                              \
            for (int i = 0; i < count; i++)                                     \
                if (!(i & p) && i + p < count)                                  \
                    order_lanes(&v[i], &v[i + p]);                              \
            UNROLL                                                              \
            for (int log_q = 3; log_q > 0; log_q--) {                           \
                int q = 1 << log_q;                                             \
                UNROLL                                                          \
                for (int i = 0; i < count; i++)                                 \
                    if (q > p && !(i & p) && i + q < count)                     \
                        order_lanes(&v[i + p], &v[i + q]);                      \
            }                                                                   \
        }                                                                       \
    }
/* clang-format on */

#endif
