/* The mixed-radix encoding: each pass merges digits in pairs and emits their low bytes. Radices
 * are public, and so are the divisions by them. */
#include "ct.h"
#include "poly.h"
#include "residue.h"

enum { RADIX_LIMIT = 16384, ROUNDED_RADIX = (Q + 2) / 3 };

/* The radices of one pass, which are all equal but for the last. */
typedef struct {
    int count;
    uint32_t radix, last_radix;
} codec_pass;

static uint32_t radix_of(codec_pass pass, int digit)
{
    return digit == pass.count - 1 ? pass.last_radix : pass.radix;
}

/* Takes whole bytes off *radix until it is below limit, and returns how many. */
static int shed_bytes(uint32_t *radix, uint32_t limit)
{
    int bytes = 0;
    for (; *radix >= limit; bytes++)
        *radix = (*radix + 255) >> 8;
    return bytes;
}

/* How many bytes the pair of digits (i, i + 1) emits. */
static int pair_bytes(codec_pass pass, int i)
{
    uint32_t radix = pass.radix * radix_of(pass, i + 1);
    return shed_bytes(&radix, RADIX_LIMIT);
}

static codec_pass next_pass(codec_pass pass)
{
    codec_pass next = {(pass.count + 1) >> 1, pass.radix * pass.radix, pass.last_radix};
    if ((pass.count & 1) == 0)
        next.last_radix *= pass.radix;
    shed_bytes(&next.radix, RADIX_LIMIT);
    shed_bytes(&next.last_radix, RADIX_LIMIT);
    return next;
}

/* Emits the low bytes of value, and returns the rest of it. */
static uint16_t emit_bytes(uint8_t **bytes, uint32_t value, int count)
{
    for (; count > 0; count--, value >>= 8)
        *(*bytes)++ = (uint8_t)value;
    return (uint16_t)value;
}

static void encode_digits(uint8_t *bytes, uint16_t *digits, codec_pass pass)
{
    for (; pass.count > 1; pass = next_pass(pass)) {
        int i = 0;
        for (; i + 1 < pass.count; i += 2)
            digits[i >> 1] =
                emit_bytes(&bytes, digits[i] + pass.radix * digits[i + 1], pair_bytes(pass, i));
        if (i < pass.count)
            digits[i >> 1] = digits[i];
    }
    emit_bytes(&bytes, digits[0], shed_bytes(&pass.last_radix, 2));
}

/* high, followed by count bytes. */
static uint32_t append_bytes(uint32_t high, const uint8_t *bytes, int count)
{
    while (count > 0)
        high = high << 8 | bytes[--count];
    return high;
}

/* Returns *value mod radix, and leaves the quotient in *value. The estimate is at most 1 short. */
static uint16_t take_digit(uint32_t *value, uint32_t radix)
{
    uint32_t quotient = (uint32_t)((uint64_t)*value * (UINT32_MAX / radix) >> 32);
    uint32_t remainder = *value - quotient * radix;
    uint32_t one_more = ~(uint32_t)ct_negative_mask((int32_t)(remainder - radix));
    *value = quotient - one_more;
    return (uint16_t)(remainder - (one_more & radix));
}

static void decode_digits(uint16_t *digits, const uint8_t *bytes, codec_pass pass)
{
    if (pass.count == 1) {
        uint32_t radix = pass.last_radix, value = append_bytes(0, bytes, shed_bytes(&radix, 2));
        digits[0] = take_digit(&value, pass.last_radix);
        return;
    }
    int paired = pass.count & ~1;
    for (int i = 0; i < paired; i += 2)
        bytes += pair_bytes(pass, i);
    decode_digits(digits, bytes, next_pass(pass));

    if (paired < pass.count)
        digits[paired] = digits[paired >> 1];
    for (int i = paired - 2; i >= 0; i -= 2) {
        bytes -= pair_bytes(pass, i);
        uint32_t value = append_bytes(digits[i >> 1], bytes, pair_bytes(pass, i));
        digits[i] = take_digit(&value, pass.radix);
        digits[i + 1] = take_digit(&value, radix_of(pass, i + 1));
    }
}

/* Decodes P digits to the coefficients step*digit - HALF_Q. */
static void decode_coefficients(int16_t *f, const uint8_t *bytes, uint32_t radix, int step)
{
    uint16_t digits[P];
    decode_digits(digits, bytes, (codec_pass){P, radix, radix});
    for (int i = 0; i < PADDED; i++)
        f[i] = i < P ? (int16_t)(step * digits[i] - HALF_Q) : 0;
}

void rq_encode(uint8_t *bytes, const int16_t *f)
{
    uint16_t digits[P];
    for (int i = 0; i < P; i++)
        digits[i] = (uint16_t)(f[i] + HALF_Q);
    encode_digits(bytes, digits, (codec_pass){P, Q, Q});
}

void rq_decode(int16_t *f, const uint8_t *bytes)
{
    decode_coefficients(f, bytes, Q, 1);
}

void rounded_encode(uint8_t *bytes, const int16_t *f)
{
    uint16_t digits[P];
    for (int i = 0; i < P; i++)
        digits[i] = (uint16_t)nearest_quotient(f[i] + HALF_Q, MOD_3);
    encode_digits(bytes, digits, (codec_pass){P, ROUNDED_RADIX, ROUNDED_RADIX});
}

void rounded_decode(int16_t *f, const uint8_t *bytes)
{
    decode_coefficients(f, bytes, ROUNDED_RADIX, 3);
}
