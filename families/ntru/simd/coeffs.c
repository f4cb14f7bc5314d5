#include "ct.h"
#include "mod3_lanes.h"
#include "poly.h"
#include "sort.h"

/* Where the vector of bytes for coefficient i of a small polynomial starts: the last overlaps the
 * one before. */
INLINE int small_window(int i)
{
    return i < N - 1 - SIMD_BYTES ? i : N - 1 - SIMD_BYTES;
}

INLINE void clear_small_padding(int8_t *f)
{
    memset(f + N - 1, 0, PADDED - (N - 1));
}

/* Modulo Q, in [-Q/2, Q/2). */
INLINE simd_i16 lanes_mod_q(simd_u16 x)
{
    return (simd_i16)(x << (16 - LOG_Q)) >> (16 - LOG_Q);
}

void sample_iid(int8_t *f, const uint8_t *bytes)
{
    for (int i = 0; i < N - 1; i += SIMD_BYTES)
        simd_store8(f + small_window(i), bytes_mod3(simd_load8(bytes + small_window(i))));
    clear_small_padding(f);
}

void s3_from_rq(int8_t *h, const uint16_t *f)
{
    simd_i16 last = lanes_mod_q((simd_u16){0} + f[N - 1]);
    for (int i = 0; i < PADDED; i += SIMD_BYTES) {
        simd_i16 low = lanes_mod_q(simd_load16(f + i)) - last;
        simd_i16 high = lanes_mod_q(simd_load16(f + i + SIMD_LANES)) - last;
        simd_store8(h + i, simd_narrow(lanes_mod3(low), lanes_mod3(high)));
    }
    clear_small_padding(h);
}

/* Zeroes the lanes that are not small, and adds their masks to `invalid`. */
INLINE simd_i16 keep_small(simd_i16 *invalid, simd_u16 x)
{
    simd_i16 value = lanes_mod_q(x), large = (simd_i16)(value > 1) | (simd_i16)(value < -1);
    *invalid |= large;
    return value & ~large;
}

int small_from_rq(int8_t *h, const uint16_t *f)
{
    simd_i16 invalid = {0};
    uint16_t last = f[N - 1], lanes[SIMD_LANES];
    for (int i = 0; i < N - 1; i += SIMD_BYTES) {
        const uint16_t *from = f + small_window(i);
        simd_i16 low = keep_small(&invalid, simd_load16(from) - last);
        simd_i16 high = keep_small(&invalid, simd_load16(from + SIMD_LANES) - last);
        simd_store8(h + small_window(i), simd_narrow(low, high));
    }
    clear_small_padding(h);
    simd_store16(lanes, (simd_u16)invalid);
    uint16_t any = 0;
    for (int i = 0; i < SIMD_LANES; i++)
        any |= lanes[i];
    return ct_nonzero_mask(any);
}

#if NTRU_HRSS

_Static_assert(N % 3 == 2, "m + m(1)*Phi must vanish at 1, modulo 3");

/* The quotient b has (x - 1)*b = m + m(1)*Phi modulo 3. So b[i] is minus the sum of m[k] + m(1)
 * over k <= i, and a product with 0x0101010101010101 takes eight such sums at once. */
void hrss_lift(uint16_t *h, const int8_t *m)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    int8_t storage[SIMD_BYTES + PADDED] ALIGNED, *b = storage + SIMD_BYTES;
    int16_t sum = 0;
    for (int i = 0; i < PADDED; i++)
        sum += m[i];
    uint8_t offset = (uint8_t)(3 - lanes_mod3((simd_i16){0} + sum)[0]);
    for (int i = 0; i < PADDED; i += SIMD_BYTES)
        simd_store8(b + i, offset - simd_load8(m + i)); /* 1 to 5 */

    uint64_t carried = 0; /* below 21 */
    for (int i = 0; i < PADDED; i += 8) {
        uint64_t word;
        memcpy(&word, b + i, sizeof word);
        word *= ones;
        uint64_t total = carried + (word >> 56);
        word += carried * ones;
        memcpy(b + i, &word, sizeof word);
        carried = (total & 15) + (total >> 4);
    }
    for (int i = 0; i < PADDED; i += SIMD_BYTES)
        simd_store8(b + i, bytes_mod3(simd_load8(b + i)));

    b[-1] = 0;
    for (int i = 0; i < PADDED; i += SIMD_LANES)
        simd_store16(h + i,
                     (simd_u16)(simd_load_widened(b + i - 1) - simd_load_widened(b + i)) & (Q - 1));
    memset(h + N, 0, (PADDED - N) * sizeof *h);
}

#else

enum { VECTOR_WORDS = SIMD_BYTES / 4 };

/* The 30-bit fields of 15 bytes in each half, at the top of their words, with the top bit flipped.
 */
INLINE simd_u32 sorting_keys(const uint8_t *bytes)
{
    static const uint8_t previous[16] = {255, 255, 255, 255, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    static const uint32_t raise[4] = {2, 4, 6, 8};
    simd_u8 in = simd_load_halves(bytes, 15);
    simd_u32 below = (simd_u32)simd_lookup(in, simd_load_halves(previous, 0));
    simd_u32 left = (simd_u32)simd_load_halves(raise, 0);
    return (((simd_u32)in << left | below >> (32 - left)) & ~UINT32_C(3)) ^ UINT32_C(0x80000000);
}

void sample_fixed_type(int8_t *f, const uint8_t *bytes)
{
    enum { WHOLE = (N - 2) / VECTOR_WORDS * VECTOR_WORDS }; /* the last load would overrun */
    uint32_t words[PADDED] ALIGNED;
    uint8_t tail[SIMD_BYTES] = {0};
    memcpy(tail, bytes + 30 * WHOLE / 8, FIXED_TYPE_BYTES - 30 * WHOLE / 8);
    for (int i = 0; i < WHOLE; i += VECTOR_WORDS, bytes += 30 * VECTOR_WORDS / 8)
        simd_store8(words + i, (simd_u8)sorting_keys(bytes));
    simd_store8(words + WHOLE, (simd_u8)sorting_keys(tail));
    memset(words + N - 1, 0, (PADDED - (N - 1)) * sizeof *words);
    for (int i = 0; i < WEIGHT / 2; i++) {
        words[i] |= 1;
        words[WEIGHT / 2 + i] |= 2;
    }

    sort_uint32(words, N - 1);

    for (int i = 0; i < PADDED; i += SIMD_BYTES) {
        simd_u32 tags[4];
        UNROLL
        for (int k = 0; k < 4; k++)
            tags[k] = (simd_u32)simd_load8(words + i + k * VECTOR_WORDS) & 3;
        simd_store8(f + i, nibbles_mod3(simd_narrow(simd_narrow32(tags[0], tags[1]),
                                                    simd_narrow32(tags[2], tags[3]))));
    }
}

#endif
