/* Defines the encoding kernels of each width, from a codec's functions on strings of fields. */
#ifndef SABER_CODEC_WIDTHS_H
#define SABER_CODEC_WIDTHS_H

#include "poly.h"

#define DEFINE_ENCODER(name, d, pack)                 \
    void encode_##name(uint8_t *bytes, const poly *f) \
    {                                                 \
        pack(bytes, (const uint16_t *)f->c, N, d);    \
    }

/* unpack gives unsigned fields, and a second pass extends their signs. */
#define DEFINE_CODEC(name, d, pack, unpack)                                     \
    DEFINE_ENCODER(name, d, pack)                                               \
    void decode_##name(poly *f, const uint8_t *bytes)                           \
    {                                                                           \
        unpack((uint16_t *)f->c, bytes, N, d);                                  \
        for (int i = 0; i < N; i++)                                             \
            f->c[i] = (int16_t)((f->c[i] ^ (1 << (d) >> 1)) - (1 << (d) >> 1)); \
    }

/* decode extends the signs itself. Out: in [-2^(d-1), 2^(d-1)). */
#define DEFINE_SIGNED_CODEC(name, d, pack, decode)    \
    DEFINE_ENCODER(name, d, pack)                     \
    void decode_##name(poly *f, const uint8_t *bytes) \
    {                                                 \
        decode(f, bytes, d);                          \
    }

#define FOR_EACH_WIDTH(DEFINE, ...) \
    DEFINE(q, EQ, __VA_ARGS__)      \
    DEFINE(p, EP, __VA_ARGS__)      \
    DEFINE(t, ET, __VA_ARGS__)      \
    DEFINE(message, 1, __VA_ARGS__)

#define DEFINE_CODECS(pack, unpack) FOR_EACH_WIDTH(DEFINE_CODEC, pack, unpack)
#define DEFINE_SIGNED_CODECS(pack, decode) FOR_EACH_WIDTH(DEFINE_SIGNED_CODEC, pack, decode)

#endif
