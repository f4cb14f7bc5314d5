#include "ct.h"
#include "poly.h"
#include "residue.h"
#include "sort.h"

void small_encode(uint8_t *bytes, const int8_t *f)
{
    memset(bytes, 0, SMALL_BYTES);
    for (int i = 0; i < P; i++)
        bytes[i >> 2] |= (uint8_t)((f[i] + 1) << 2 * (i & 3));
}

void small_decode(int8_t *f, const uint8_t *bytes)
{
    for (int i = 0; i < PADDED; i++)
        f[i] = i < P ? (int8_t)residue((bytes[i >> 2] >> 2 * (i & 3) & 3) - 1, MOD_3) : 0;
}

void small_from_words(int8_t *f, const uint32_t *words)
{
    for (int i = 0; i < PADDED; i++)
        f[i] = i < P ? (int8_t)((int)(3 * (words[i] & 0x3fffffff) >> 30) - 1) : 0;
}

/* The low two bits hold coefficient + 1; sorting on the random high bits shuffles them. */
void short_from_words(int8_t *f, uint32_t *words)
{
    for (int i = 0; i < P; i++)
        words[i] = i < WEIGHT ? words[i] & ~1u : (words[i] & ~3u) | 1;
    sort_uint32(words, P);
    for (int i = 0; i < PADDED; i++)
        f[i] = i < P ? (int8_t)((int)(words[i] & 3) - 1) : 0;
}

void rq_from_words(int16_t *f, const uint32_t *words)
{
    for (int i = 0; i < P; i++) {
        int32_t folded = (int32_t)((words[i] >> 16) * (65536 % Q) + (words[i] & 0xffff));
        f[i] = residue(folded - HALF_Q, MOD_Q);
    }
    memset(f + P, 0, (PADDED - P) * sizeof *f);
}

void r3_from_tripled_rq(int8_t *e, const int16_t *f)
{
    for (int i = 0; i < PADDED; i++)
        e[i] = (int8_t)residue(residue(3 * f[i], MOD_Q), MOD_3);
}

void force_weight(int8_t *r)
{
    int weight = 0;
    for (int i = 0; i < P; i++)
        weight += r[i] & 1;
    int32_t wrong = ct_nonzero_mask((uint32_t)(weight - WEIGHT));
    for (int i = 0; i < P; i++)
        r[i] ^= (int8_t)(wrong & (r[i] ^ (i < WEIGHT)));
}

#ifdef NTRUP_TAU0
void top_encode(uint8_t *top, const int16_t *f, const uint8_t *input)
{
    memset(top, 0, TOP_BYTES);
    for (int i = 0; i < INPUT_BITS; i++) {
        int32_t bit = ct_nonzero_mask(input[i >> 3] & 1u << (i & 7));
        int32_t c = residue(f[i] + (bit & HALF_Q), MOD_Q);
        top[i >> 1] |= (uint8_t)((NTRUP_TAU1 * (c + NTRUP_TAU0) + 16384) >> 15 << 4 * (i & 1));
    }
}

void top_decode(uint8_t *input, const uint8_t *top, const int16_t *f)
{
    memset(input, 0, INPUT_BYTES);
    for (int i = 0; i < INPUT_BITS; i++) {
        int32_t right = NTRUP_TAU3 * (top[i >> 1] >> 4 * (i & 1) & 15) - NTRUP_TAU2;
        int32_t bit = ct_negative_mask(residue(right - f[i] + 4 * WEIGHT + 1, MOD_Q));
        input[i >> 3] |= (uint8_t)(bit & 1 << (i & 7));
    }
}
#endif
