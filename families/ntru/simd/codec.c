#include "bit_vectors.h"
#include "poly.h"

void sq_encode(uint8_t *bytes, const uint16_t *f)
{
    pack_vectors(bytes, f, N - 1, LOG_Q);
}

void sq_decode(uint16_t *f, const uint8_t *bytes)
{
    unpack_vectors(f, bytes, N - 1, LOG_Q);
    memset(f + N - 1, 0, (PADDED - (N - 1)) * sizeof *f);
}

_Static_assert(5 * S3_BYTES <= PADDED, "the last byte's digits must lie within the padding");

/* Byte 4 of a word of digits times (81, 27, 9, 3, 1), reversed, is their number. No byte of the
 * product up to there exceeds 242, so none carries. */
void s3_encode(uint8_t *bytes, const int8_t *f)
{
    static const uint8_t digit_of[16] = {2, 0, 1};
    uint8_t digits[PADDED + 8] ALIGNED;
    for (int i = 0; i < PADDED; i += SIMD_BYTES)
        simd_store8(digits + i, simd_lookup(simd_load_halves(digit_of, 0), simd_load8(f + i) + 1));
    memset(digits + PADDED, 0, 8);
    ROLLED
    for (int i = 0; i < S3_BYTES; i++) {
        uint64_t word;
        memcpy(&word, digits + 5 * i, sizeof word);
        __asm__("" : "+r"(word)); /* or compilers vectorise the loop, badly */
        bytes[i] = (uint8_t)(word * UINT64_C(0x0103091b51) >> 32);
    }
}

/* Digit j of x tells which third of the unit interval holds the fraction x/3^(j + 1). Sixteen bits
 * of that are enough: the error stays below 256, and the fractions are 269 apart. */
#define FRACTIONS 21846, 7282, 2428, 810, 270

INLINE simd_i16 digits_of(const int8_t *copies, int position)
{
    static const uint16_t fractions[] = {FRACTIONS, FRACTIONS, FRACTIONS, FRACTIONS};
    simd_u16 x = (simd_u16)simd_load_widened(copies + position) & 255;
    simd_i16 centred = (simd_i16)(x * simd_load16(fractions + position % 5) - 10923);
    return (simd_i16)(centred < -10923) - (simd_i16)(centred > 10922);
}

void s3_decode(int8_t *f, const uint8_t *bytes)
{
    int8_t copies[PADDED + 8] ALIGNED; /* of each byte, five times */
    memset(copies + 5 * S3_BYTES, 0, PADDED - 5 * S3_BYTES);
    for (int i = 0; i < S3_BYTES; i++) {
        uint64_t word = bytes[i] * UINT64_C(0x0101010101010101);
        memcpy(copies + 5 * i, &word, sizeof word);
    }
    UNROLL
    for (int i = 0; i < PADDED; i += SIMD_BYTES)
        simd_store8(f + i, simd_narrow(digits_of(copies, i), digits_of(copies, i + SIMD_LANES)));
    memset(f + N - 1, 0, PADDED - (N - 1));
}
