#include "bit_fields.h"
#include "ct.h"
#include "mod3.h"
#include "poly.h"
#include "sort.h"

/* x modulo Q, in [-Q/2, Q/2). */
static int centred_mod_q(uint16_t x)
{
    return ((x + Q / 2) & (Q - 1)) - Q / 2;
}

void sample_iid(int8_t *f, const uint8_t *bytes)
{
    memset(f, 0, PADDED);
    for (int i = 0; i < N - 1; i++)
        f[i] = centred_mod3(bytes[i]);
}

void s3_from_rq(int8_t *h, const uint16_t *f)
{
    memset(h, 0, PADDED);
    for (int i = 0; i < N - 1; i++)
        h[i] = centred_mod3(centred_mod_q(f[i]) - centred_mod_q(f[N - 1]));
}

int small_from_rq(int8_t *h, const uint16_t *f)
{
    int32_t invalid = 0;
    memset(h, 0, PADDED);
    for (int i = 0; i < N - 1; i++) {
        int value = centred_mod_q((uint16_t)(f[i] - f[N - 1]));
        int32_t large = ct_negative_mask(1 - value * value);
        h[i] = (int8_t)(value & ~large);
        invalid |= large;
    }
    return invalid;
}

#if NTRU_HRSS

_Static_assert(N % 3 == 2, "m + m(1)*Phi must vanish at 1, modulo 3");

/* The quotient b has (x - 1)*b = m + m(1)*Phi modulo 3, which gives each coefficient in turn. */
void hrss_lift(uint16_t *h, const int8_t *m)
{
    int sum = 0, previous = 0;
    for (int i = 0; i < N - 1; i++)
        sum += m[i];
    memset(h, 0, PADDED * sizeof *h);
    for (int i = 0; i < N; i++) {
        int b = centred_mod3(previous - m[i] - sum);
        h[i] = (uint16_t)(previous - b) & (Q - 1);
        previous = b;
    }
}

#else

/* Shuffles WEIGHT/2 ones, WEIGHT/2 twos and zeros, by sorting them under 30 random bits each. The
 * specification compares the words as signed, which flipping the top bit imitates. */
void sample_fixed_type(int8_t *f, const uint8_t *bytes)
{
    uint32_t words[N - 1];
    for (unsigned i = 0; i < N - 1; i++) {
        uint32_t digit = i < WEIGHT / 2 ? 1 : i < WEIGHT ? 2 : 0;
        words[i] = (read_bits(bytes, 30 * i, 30) << 2 | digit) ^ UINT32_C(0x80000000);
    }
    sort_uint32(words, N - 1);
    memset(f, 0, PADDED);
    for (int i = 0; i < N - 1; i++)
        f[i] = centred_mod3(words[i] & 3);
}

#endif
