#include "bit_vectors.h"
#include "codec_widths.h"

DEFINE_CODECS(pack_vectors, unpack_vectors)

/* The ones in lanes below 256. */
INLINE int16x8_t count_ones(uint16x8_t x)
{
    return vreinterpretq_s16_u8(vcntq_u8(vreinterpretq_u8_u16(x)));
}

void sample_binomial(poly *f, const uint8_t *bytes)
{
    uint16_t *fields = (uint16_t *)f->c;
    unpack_vectors(fields, bytes, N, MU);
    for (int i = 0; i < N; i += 8) {
        uint16x8_t x = vld1q_u16(fields + i), low = vandq_u16(x, vdupq_n_u16((1 << MU / 2) - 1));
        vst1q_s16(f->c + i, vsubq_s16(count_ones(low), count_ones(vshrq_n_u16(x, MU / 2))));
    }
}
