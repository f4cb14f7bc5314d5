/* Defines the encoding kernels of one width, from a codec's functions on strings of fields. */
#ifndef SABER_CODEC_WIDTHS_H
#define SABER_CODEC_WIDTHS_H

#include "poly.h"

#define DEFINE_CODEC(name, d, pack, unpack)                                     \
    void encode_##name(uint8_t *bytes, const poly *f)                           \
    {                                                                           \
        pack(bytes, (const uint16_t *)f->c, N, d);                              \
    }                                                                           \
                                                                                \
    void decode_##name(poly *f, const uint8_t *bytes)                           \
    {                                                                           \
        unpack((uint16_t *)f->c, bytes, N, d);                                  \
        for (int i = 0; i < N; i++)                                             \
            f->c[i] = (int16_t)((f->c[i] ^ (1 << (d) >> 1)) - (1 << (d) >> 1)); \
    }

#define DEFINE_CODECS(pack, unpack)   \
    DEFINE_CODEC(q, EQ, pack, unpack) \
    DEFINE_CODEC(p, EP, pack, unpack) \
    DEFINE_CODEC(t, ET, pack, unpack) \
    DEFINE_CODEC(message, 1, pack, unpack)

#endif
