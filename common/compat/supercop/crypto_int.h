/* crypto_int8.h to crypto_uint64.h: SUPERCOP's integer types and their constant-time helpers. A
 * _mask function returns 0 or all ones, and its _01 twin 0 or 1. Parameters have long names
 * because includers define macros such as p, q and w. */
#ifndef KEMRIG_SUPERCOP_INT_H
#define KEMRIG_SUPERCOP_INT_H

#include <stdint.h>

/* Bit 0 as a mask, hidden from the compiler so that it cannot branch on it. */
static inline int64_t kemrig_bit_mask(uint64_t word)
{
    int32_t mask = -(int32_t)(word & 1);
    __asm__("" : "+r"(mask));
    return mask;
}

/* The borrow out of left - right. */
static inline uint64_t kemrig_below(uint64_t left, uint64_t right)
{
    return ((~left & right) | (~(left ^ right) & (left - right))) >> 63;
}

/* clang-format off */
#define KEMRIG_PREDICATE(T, name, parameters, bit)                                                 \
    static inline T T##_##name##_mask parameters { return (T)kemrig_bit_mask(bit); }               \
    static inline T T##_##name##_01 parameters { return (T)-kemrig_bit_mask(bit); }

/* Adding `bias` maps the type's order to that of uint64_t. */
#define KEMRIG_INTEGER(T, base, bits, bias)                                                        \
    typedef base T;                                                                                \
    KEMRIG_PREDICATE(T, topbit, (T word), (uint64_t)word >> (bits - 1))                            \
    KEMRIG_PREDICATE(T, bottombit, (T word), word)                                                 \
    KEMRIG_PREDICATE(T, bitinrangepublicpos, (T word, T place), (uint64_t)word >> place)           \
    KEMRIG_PREDICATE(T, bitmod, (T word, T place), (uint64_t)word >> (place & (bits - 1)))         \
    KEMRIG_PREDICATE(T, nonzero, (T word), kemrig_below(0, word))                                  \
    KEMRIG_PREDICATE(T, zero, (T word), ~kemrig_below(0, word))                                    \
    KEMRIG_PREDICATE(T, unequal, (T left, T right), kemrig_below(0, left ^ right))                 \
    KEMRIG_PREDICATE(T, equal, (T left, T right), ~kemrig_below(0, left ^ right))                  \
    KEMRIG_PREDICATE(T, smaller, (T left, T right), kemrig_below(left + bias, right + bias))       \
    KEMRIG_PREDICATE(T, leq, (T left, T right), ~kemrig_below(right + bias, left + bias))          \
    static inline T T##_min(T left, T right)                                                       \
    {                                                                                              \
        return right ^ ((left ^ right) & T##_smaller_mask(left, right));                           \
    }                                                                                              \
    static inline T T##_max(T left, T right) { return left ^ right ^ T##_min(left, right); }       \
    static inline void T##_minmax(T *low, T *high)                                                 \
    {                                                                                              \
        T least = T##_min(*low, *high);                                                            \
        *high ^= *low ^ least;                                                                     \
        *low = least;                                                                              \
    }                                                                                              \
    static inline T T##_shlmod(T word, T by) { return (T)((uint64_t)word << (by & (bits - 1))); }  \
    static inline T T##_shrmod(T word, T by) { return word >> (by & (bits - 1)); }                 \
    static inline T T##_load(const unsigned char *bytes)                                           \
    {                                                                                              \
        T word;                                                                                    \
        __builtin_memcpy(&word, bytes, sizeof word);                                               \
        return word;                                                                               \
    }                                                                                              \
    static inline void T##_store(unsigned char *bytes, T word)                                     \
    {                                                                                              \
        __builtin_memcpy(bytes, &word, sizeof word);                                               \
    }                                                                                              \
    static inline T T##_load_bigendian(const unsigned char *bytes)                                 \
    {                                                                                              \
        return (T)(__builtin_bswap64(T##_load(bytes)) >> (64 - bits));                             \
    }                                                                                              \
    static inline void T##_store_bigendian(unsigned char *bytes, T word)                           \
    {                                                                                              \
        T##_store(bytes, (T)(__builtin_bswap64(word) >> (64 - bits)));                             \
    }

#define KEMRIG_INTEGERS(bits)                                                                      \
    KEMRIG_INTEGER(crypto_uint##bits, uint##bits##_t, bits, UINT64_C(0))                           \
    KEMRIG_INTEGER(crypto_int##bits, int##bits##_t, bits, (UINT64_C(1) << 63))                     \
    KEMRIG_PREDICATE(crypto_int##bits, negative, (int##bits##_t word), (uint64_t)word >> 63)       \
    KEMRIG_PREDICATE(crypto_int##bits, positive, (int##bits##_t word),                             \
                     crypto_int##bits##_smaller_01(0, word))

KEMRIG_INTEGERS(8)
KEMRIG_INTEGERS(16)
KEMRIG_INTEGERS(32)
KEMRIG_INTEGERS(64)
/* clang-format on */

#endif
