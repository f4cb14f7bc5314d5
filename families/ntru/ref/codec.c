#include <string.h>

#include "bits.h"
#include "mod3.h"
#include "poly.h"

void sq_encode(uint8_t *bytes, const uint16_t *f)
{
    uint32_t pending = 0;
    int bits = 0;
    for (int i = 0; i < N - 1; i++) {
        pending |= (uint32_t)(f[i] & (Q - 1)) << bits;
        for (bits += LOG_Q; bits >= 8; bits -= 8, pending >>= 8)
            *bytes++ = (uint8_t)pending;
    }
    if (bits > 0)
        *bytes = (uint8_t)pending;
}

void sq_decode(uint16_t *f, const uint8_t *bytes)
{
    memset(f, 0, PADDED * sizeof *f);
    for (unsigned i = 0; i < N - 1; i++)
        f[i] = (uint16_t)read_bits(bytes, LOG_Q * i, LOG_Q);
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
    for (int i = 0; i < S3_BYTES; i++) {
        uint16_t rest = bytes[i];
        for (int j = 0; j < 5; j++, rest = third_of(rest))
            f[5 * i + j] = centred_mod3(rest);
    }
    memset(f + N - 1, 0, PADDED - (N - 1));
}
