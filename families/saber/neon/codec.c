#include "bit_vectors.h"
#include "codec_widths.h"

/* Eight d-bit fields from 16 readable bytes. Out: in [-2^(d-1), 2^(d-1)). */
INLINE int16x8_t unpack_signed(const uint8_t *bytes, unsigned d)
{
    int16x8_t sign = vdupq_n_s16((int16_t)(1 << (d - 1)));
    return vsubq_s16(veorq_s16(unpack_lanes(bytes, d), sign), sign);
}

/* Extends the signs as it unpacks, where DEFINE_CODECS takes a second pass. The last 16 bytes go
 * through a copy, so that no load leaves the string. */
INLINE void decode(poly *f, const uint8_t *bytes, unsigned d)
{
    unsigned tail_start = N / 8 * d - 16;
    uint8_t tail[32] = {0};
    memcpy(tail, bytes + tail_start, 16);
    UNROLL
    for (unsigned i = 0; i < N / 8; i++) {
        const uint8_t *from = i * d <= tail_start ? bytes + i * d : tail + (i * d - tail_start);
        vst1q_s16(f->c + 8 * i, unpack_signed(from, d));
    }
}

DEFINE_SIGNED_CODECS(pack_vectors, decode)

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
