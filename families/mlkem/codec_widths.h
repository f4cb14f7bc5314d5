/* Defines the compressing kernels, from a codec's poly_compress and poly_decompress. */
#ifndef MLKEM_CODEC_WIDTHS_H
#define MLKEM_CODEC_WIDTHS_H

#define DEFINE_COMPRESSION(name, d)                       \
    void compress_##name(uint8_t *bytes, const poly *f)   \
    {                                                     \
        poly_compress(bytes, f, d);                       \
    }                                                     \
                                                          \
    void decompress_##name(poly *f, const uint8_t *bytes) \
    {                                                     \
        poly_decompress(f, bytes, d);                     \
    }

#endif
