/* The AES key expansion (FIPS 197, section 5.2), and the S-box on 32-bit columns. */
#ifndef KEMRIG_AES_SCHEDULE_H
#define KEMRIG_AES_SCHEDULE_H

#include <stdint.h>
#include <string.h>

#include "aes_sbox_circuit.h"
#include "byte_order.h"
#include "compiler.h"

enum { AES256_ROUNDS = 14 };

/* What AES_SBOX leaves out, in every byte of a column. ShiftRows and MixColumns fix a state of
 * equal bytes, so the next round key can add it. */
#define AES_SBOX_CONSTANT UINT32_C(0x63636363)

INLINE uint32_t aes_sub_word(uint32_t word)
{
    uint32_t planes[8];
    UNROLL
    for (unsigned i = 0; i < 8; i++)
        planes[i] = word >> i;
    AES_SBOX(planes);
    word = AES_SBOX_CONSTANT;
    UNROLL
    for (unsigned i = 0; i < 8; i++)
        word ^= (planes[i] & 0x01010101) << i;
    return word;
}

/* Writes the 4 (rounds + 1) columns of the round keys, each with row 0 in its low byte. */
INLINE void aes_expand_key(uint32_t *columns, const uint8_t *key, unsigned rounds,
                           uint32_t (*sub_word)(uint32_t))
{
    unsigned key_columns = rounds - 6, position = 0;
    uint32_t round_constant = 1;
    memcpy(columns, key, 4 * key_columns);
    little_endian_words32(columns, key_columns);
    uint32_t column = columns[key_columns - 1];
    for (unsigned i = key_columns; i < 4 * (rounds + 1); i++) {
        if (position == 0 || (key_columns == 8 && position == 4))
            column = sub_word(column);
        if (position == 0) {
            column = (column >> 8 | column << 24) ^ round_constant;
            round_constant = round_constant << 1 ^ (round_constant >> 7) * 0x11b;
        }
        columns[i] = column ^= columns[i - key_columns];
        if (++position == key_columns)
            position = 0;
    }
}

/* Adds a nonce to the first round key, so that counter blocks can be taken to begin with zeros. */
INLINE void aes_add_nonce(uint32_t *columns, const uint8_t nonce[12])
{
    uint32_t words[3];
    memcpy(words, nonce, sizeof words);
    little_endian_words32(words, 3);
    for (unsigned i = 0; i < 3; i++)
        columns[i] ^= words[i];
}

#endif
