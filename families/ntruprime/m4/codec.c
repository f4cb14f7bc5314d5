/* The mixed-radix encoding, two digits to a word. Each pass merges digits in pairs and emits their
 * low bytes; the schedules hold the radices, which are public. */
#include <string.h>

#include "codec_tables.h"
#include "m4/dsp.h"
#include "poly.h"

enum {
    CODEC_BURST = 4,       /* pairs in each turn of a wide pass's loop: a power of two */
    CODEC_WIDE_PASSES = 3, /* those compiled for their own constants */
};

/* What the digits of a pass are: their own values, or coefficients. */
typedef enum { PLAIN_DIGITS, RQ_DIGITS, ROUNDED_DIGITS } digit_form;

INLINE uint32_t read_bytes(const uint8_t *bytes, int count)
{
    return count == 2 ? *(const loose_half *)bytes : count == 1 ? *bytes : 0;
}

/* Writes the low count bytes of value, and returns the rest of it. */
INLINE uint32_t write_bytes(uint8_t *bytes, uint32_t value, int count)
{
    if (count == 2)
        *(loose_half *)bytes = (uint16_t)value;
    else if (count == 1)
        *bytes = (uint8_t)value;
    return value >> 8 * count;
}

/* The integer nearest to c/3, for |c| < 2^29. */
INLINE int32_t nearest_third(int32_t c)
{
    return rounded_high_product(c, 0x55555555);
}

INLINE int32_t digit_offset(digit_form form)
{
    return form == RQ_DIGITS ? HALF_Q : form == ROUNDED_DIGITS ? HALF_Q / 3 : 0;
}

/* The low digit of pair, plus radix times the high one. */
INLINE uint32_t merge_pair(uint32_t pair, int32_t radix, digit_form form)
{
    _Static_assert(HALF_Q % 3 == 0, "rounding must commute with the offset");
    if (form == ROUNDED_DIGITS)
        pair = pack_lows((uint32_t)nearest_third((int16_t)pair),
                         (uint32_t)nearest_third((int32_t)pair >> 16));
    return (uint32_t)__smlad((int32_t)pair, radix << 16 | 1, digit_offset(form) * (radix + 1));
}

/* Encodes so many pairs from in, and leaves their merged digits in out. */
INLINE void encode_pairs(uint8_t *bytes, int16_t *out, const int16_t *in, int pairs,
                         codec_level level, digit_form form)
{
    uint32_t words[CODEC_BURST];
    UNROLL
    for (int k = 0; k < pairs; k++)
        words[k] = word_at(in + 2 * k);
    UNROLL
    for (int k = 0; k < pairs; k++) {
        uint32_t value = merge_pair(words[k], level.divisor.radix, form);
        out[k] = (int16_t)write_bytes(bytes + k * level.bytes, value, level.bytes);
    }
}

/* Returns the end of the bytes written. out may be in. */
INLINE uint8_t *encode_pass(uint8_t *bytes, int16_t *out, const int16_t *in, codec_level level,
                            digit_form form, int burst)
{
    int left = level.pairs;
    ROLLED
    for (; left >= burst;
         left -= burst, bytes += burst * level.bytes, out += burst, in += 2 * burst)
        encode_pairs(bytes, out, in, burst, level, form);
    ROLLED
    for (; left > 0; left--, bytes += level.bytes, out++, in += 2)
        encode_pairs(bytes, out, in, 1, level, form);
    uint32_t last = level.last_radix ? word_at(in) : (uint16_t)*in;
    uint32_t value = merge_pair(last, level.last_radix ? level.divisor.radix : 0, form);
    *out = (int16_t)write_bytes(bytes, value, level.last_bytes);
    return bytes + level.last_bytes;
}

static NOINLINE uint8_t *encode_narrow_pass(uint8_t *bytes, int16_t *digits,
                                            const codec_level *level)
{
    return encode_pass(bytes, digits, digits, *level, PLAIN_DIGITS, 1);
}

INLINE void encode_all(uint8_t *bytes, const int16_t *f, const codec_schedule *schedule,
                       digit_form form)
{
    int16_t digits[PADDED / 2] ALIGNED;
    bytes = encode_pass(bytes, digits, f, schedule->levels[0], form, CODEC_BURST);
    UNROLL
    for (int i = 1; i < CODEC_WIDE_PASSES; i++)
        bytes = encode_pass(bytes, digits, digits, schedule->levels[i], PLAIN_DIGITS, CODEC_BURST);
    for (int i = CODEC_WIDE_PASSES; i < schedule->count; i++)
        bytes = encode_narrow_pass(bytes, digits, &schedule->levels[i]);
    write_bytes(bytes, (uint32_t)digits[0], schedule->final_bytes);
}

/* The remainder and the quotient of value < 2^30 by the divisor. The quotient, which is below twice
 * high_radix even in a malformed string, is reduced modulo that, unless it is given as 0. */
INLINE uint32_t split_value(uint32_t value, codec_divisor divisor, uint32_t high_radix)
{
    uint32_t high = (uint32_t)((uint64_t)value * (uint32_t)divisor.reciprocal >> 32);
    uint32_t quotient = high >> (divisor.shift - 1);
    uint32_t pair = pack_lows(
        (uint32_t)minus_product((int32_t)value, (int32_t)quotient, divisor.radix), quotient);
    uint32_t less = __usub16(pair, high_radix << 16);
    return __sel(less, pair);
}

INLINE uint32_t in_form(uint32_t pair, digit_form form)
{
    if (form == ROUNDED_DIGITS)
        pair *= 3;
    return form == PLAIN_DIGITS ? pair : __usub16(pair, in_each_half(HALF_Q));
}

/* Splits the digits from first to first + pairs - 1, in place. */
INLINE void decode_pairs(int16_t *digits, const uint8_t *bytes, int first, int pairs,
                         codec_level level, digit_form form)
{
    uint32_t high[CODEC_BURST], low[CODEC_BURST];
    UNROLL
    for (int k = 0; k < pairs; k++) {
        high[k] = (uint16_t)digits[first + k];
        low[k] = read_bytes(bytes + (first + k) * level.bytes, level.bytes);
    }
    UNROLL
    for (int k = 0; k < pairs; k++) {
        uint32_t value = high[k] << 8 * level.bytes | low[k];
        set_word_at(digits + 2 * (first + k),
                    in_form(split_value(value, level.divisor, level.divisor.radix), form));
    }
}

/* Undoes the pass whose bytes finish at end, and returns where they start. */
INLINE const uint8_t *decode_pass(int16_t *digits, const uint8_t *end, codec_level level,
                                  digit_form form, int burst)
{
    int left = level.pairs;
    end -= level.last_bytes;
    uint32_t last = (uint32_t)digits[left] << 8 * level.last_bytes;
    last |= read_bytes(end, level.last_bytes);
    if (level.last_radix)
        last = split_value(last, level.divisor, level.last_radix);
    set_word_at(digits + 2 * left, in_form(last, form));

    const uint8_t *bytes = end - left * level.bytes;
    int whole = left & -burst;
    ROLLED
    for (; left > whole; left--)
        decode_pairs(digits, bytes, left - 1, 1, level, form);
    ROLLED
    for (left = whole; left > 0; left -= burst)
        decode_pairs(digits, bytes, left - burst, burst, level, form);
    return bytes;
}

static NOINLINE const uint8_t *decode_narrow_pass(int16_t *digits, const uint8_t *end,
                                                  const codec_level *level)
{
    return decode_pass(digits, end, *level, PLAIN_DIGITS, 1);
}

INLINE void decode_all(int16_t *f, const uint8_t *end, const codec_schedule *schedule,
                       digit_form form)
{
    end -= schedule->final_bytes;
    f[0] = (int16_t)split_value(read_bytes(end, schedule->final_bytes), schedule->final, 0);
    for (int i = schedule->count - 1; i >= CODEC_WIDE_PASSES; i--)
        end = decode_narrow_pass(f, end, &schedule->levels[i]);
    UNROLL
    for (int i = CODEC_WIDE_PASSES - 1; i > 0; i--)
        end = decode_pass(f, end, schedule->levels[i], PLAIN_DIGITS, CODEC_BURST);
    decode_pass(f, end, schedule->levels[0], form, CODEC_BURST);
    memset(f + P, 0, (PADDED - P) * sizeof *f);
}

void rq_encode(uint8_t *bytes, const int16_t *f)
{
    encode_all(bytes, f, &codec_rq_schedule, RQ_DIGITS);
}

void rq_decode(int16_t *f, const uint8_t *bytes)
{
    decode_all(f, bytes + RQ_BYTES, &codec_rq_schedule, RQ_DIGITS);
}

void rounded_encode(uint8_t *bytes, const int16_t *f)
{
    encode_all(bytes, f, &codec_rounded_schedule, ROUNDED_DIGITS);
}

void rounded_decode(int16_t *f, const uint8_t *bytes)
{
    decode_all(f, bytes + ROUNDED_BYTES, &codec_rounded_schedule, ROUNDED_DIGITS);
}
