#include "bit_fields.h"
#include "codec_widths.h"

DEFINE_CODECS(pack_bits, unpack_bits)

void sample_binomial(poly *f, const uint8_t *bytes)
{
    unpack_bits((uint16_t *)f->c, bytes, N, MU);
    for (int i = 0; i < N; i++) {
        int bits = f->c[i], sum = 0;
        for (int j = 0; j < MU / 2; j++)
            sum += (bits >> j & 1) - (bits >> (MU / 2 + j) & 1);
        f->c[i] = (int16_t)sum;
    }
}
