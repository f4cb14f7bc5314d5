#include <string.h>

#include "bit_fields.h"
#include "mod3.h"
#include "poly.h"

void sq_encode(uint8_t *bytes, const uint16_t *f)
{
    pack_bits(bytes, f, N - 1, LOG_Q);
}

void sq_decode(uint16_t *f, const uint8_t *bytes)
{
    memset(f, 0, PADDED * sizeof *f);
    unpack_bits(f, bytes, N - 1, LOG_Q);
}

_Static_assert(5 * S3_BYTES <= PADDED, "the last byte's digits must lie within the padding");

void s3_encode(uint8_t *bytes, const int8_t *f)
{
    for (int i = 0; i < S3_BYTES; i++) {
        int byte = 0;
        for (int j = 4; j >= 0; j--)
            byte = 3 * byte + centred_mod3(f[5 * i + j] - 1) + 1;
        bytes[i] = (uint8_t)byte;
    }
}

void s3_decode(int8_t *f, const uint8_t *bytes)
{
    /* Clang 14 and 19 vectorise this loop wrongly for big-endian Arm. */
#if defined(__clang__) && defined(__ARM_BIG_ENDIAN)
#pragma clang loop vectorize(disable)
#endif
    for (int i = 0; i < S3_BYTES; i++) {
        uint16_t rest = bytes[i];
        for (int j = 0; j < 5; j++, rest = third_of(rest))
            f[5 * i + j] = centred_mod3(rest);
    }
    memset(f + N - 1, 0, PADDED - (N - 1));
}
