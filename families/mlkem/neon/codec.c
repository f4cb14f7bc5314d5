/* Encoding and compression. Whole vectors move to and from a copy of the string with room at its
 * end, so that no access leaves the caller's. */
#include <string.h>

#include "codec_widths.h"
#include "field.h"
#include "neon/bit_lanes.h"

typedef uint8_t roomy_string[POLY_BYTES + 16];

INLINE void copy_with_room(roomy_string copy, const uint8_t *bytes, size_t length)
{
    memcpy(copy, bytes, length);
    memset(copy + length, 0, 16);
}

void poly_encode(uint8_t *bytes, const poly *f)
{
    roomy_string packed;
    for (size_t i = 0; i < N / 8; i++) {
        int16x8_t x = vld1q_s16(f->c + 8 * i);
        pack_lanes(packed + 12 * i, vmlsq_s16(x, vshrq_n_s16(x, 15), field_modulus()), 12);
    }
    memcpy(bytes, packed, POLY_BYTES);
}

void poly_decode(poly *f, const uint8_t *bytes)
{
    roomy_string packed;
    copy_with_room(packed, bytes, POLY_BYTES);
    for (size_t i = 0; i < N / 8; i++)
        vst1q_s16(f->c + 8 * i, field_centre_from_above(unpack_lanes(packed + 12 * i, 12)));
}

/* round(2^d x / Q) mod 2^d, where |2^d x| < 2^22. */
INLINE void poly_compress(uint8_t *bytes, const poly *f, unsigned d)
{
    roomy_string packed;
    int16x8_t scale = vdupq_n_s16((int16_t)(1 << d));
    for (size_t i = 0; i < N / 8; i++) {
        int16x8_t x = vld1q_s16(f->c + 8 * i);
        int32x4_t low = vmull_s16(vget_low_s16(x), vget_low_s16(scale));
        pack_lanes(packed + d * i, field_quotient(low, vmull_high_s16(x, scale)), d);
    }
    memcpy(bytes, packed, 32 * d);
}

/* round(Q y / 2^d), as the high half of a product with 2^(15 - d) y < 2^15. */
INLINE void poly_decompress(poly *f, const uint8_t *bytes, unsigned d)
{
    roomy_string packed;
    copy_with_room(packed, bytes, 32 * d);
    for (size_t i = 0; i < N / 8; i++) {
        int16x8_t y = vmulq_n_s16(unpack_lanes(packed + d * i, d), (int16_t)(1 << (15 - d)));
        vst1q_s16(f->c + 8 * i, field_centre_from_above(vqrdmulhq_s16(y, field_modulus())));
    }
}

DEFINE_COMPRESSION(u, DU)
DEFINE_COMPRESSION(v, DV)
DEFINE_COMPRESSION(message, 1)
