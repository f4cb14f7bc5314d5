/* AES on four blocks at once, in eight 64-bit planes. Plane i holds the bits of weight 2^i, and in
 * it bit 16 row + 4 column + block belongs to that byte of that block. */
#ifndef KEMRIG_AES_BITSLICED_H
#define KEMRIG_AES_BITSLICED_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "aes_schedule.h"

enum { AES_BATCH_BLOCKS = 4, AES_BATCH_BYTES = 64 };

/* Exchanges the bits of *a under mask << distance with those of *b under mask. */
INLINE void aes_swap_bits(uint64_t *a, uint64_t *b, unsigned distance, uint64_t mask)
{
    uint64_t difference = (*a >> distance ^ *b) & mask;
    *a ^= difference << distance;
    *b ^= difference;
}

/* Exchanges bit i of each byte of word j with bit j of that byte of word i. */
static inline void aes_transpose(uint64_t words[8])
{
    uint64_t mask = 0x0f0f0f0f0f0f0f0f;
    UNROLL
    for (unsigned distance = 4; distance > 0; distance >>= 1, mask ^= mask << distance) {
        UNROLL
        for (unsigned i = 0; i < 8; i++)
            if (!(i & distance))
                aes_swap_bits(&words[i], &words[i + distance], distance, mask);
    }
}

/* Which byte of a batch is byte j of word i before the transposition. */
INLINE unsigned aes_batch_offset(unsigned i, unsigned j)
{
    unsigned block = i & 3, column = (i >> 2) + 2 * (j & 1), row = j >> 1;
    return 16 * block + 4 * column + row;
}

static inline void aes_slice(uint64_t planes[8], const uint8_t batch[AES_BATCH_BYTES])
{
    for (unsigned i = 0; i < 8; i++) {
        uint64_t word = 0;
        UNROLL
        for (unsigned j = 0; j < 8; j++)
            word |= (uint64_t)batch[aes_batch_offset(i, j)] << 8 * j;
        planes[i] = word;
    }
    aes_transpose(planes);
}

static inline void aes_unslice(uint8_t batch[AES_BATCH_BYTES], uint64_t planes[8])
{
    aes_transpose(planes);
    for (unsigned i = 0; i < 8; i++) {
        uint64_t word = planes[i];
        UNROLL
        for (unsigned j = 0; j < 8; j++)
            batch[aes_batch_offset(i, j)] = (uint8_t)(word >> 8 * j);
    }
}

/* Turns rows 2 and 3 by two columns, then rows 1 and 3 by one. */
INLINE uint64_t aes_shift_rows(uint64_t x)
{
    aes_swap_bits(&x, &x, 8, 0x00ff00ff00000000);
    return (x & 0x0000ffff0000ffff) | (x >> 4 & 0x0fff00000fff0000) |
           (x << 12 & 0xf0000000f0000000);
}

INLINE uint64_t aes_rows_up(uint64_t x, unsigned rows)
{
    return x >> 16 * rows | x << (64 - 16 * rows);
}

/* Row r becomes 2 s[r] + x[r + 1] + s[r + 2], where s[r] = x[r] + x[r + 1]. */
INLINE void aes_mix_columns(uint64_t planes[8])
{
    uint64_t sums[8];
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        uint64_t next = aes_rows_up(planes[i], 1);
        sums[i] = planes[i] ^ next;
        planes[i] = next ^ aes_rows_up(sums[i], 2);
    }
    UNROLL
    for (unsigned i = 0; i < 8; i++)
        planes[i] ^= (i > 0 ? sums[i - 1] : 0) ^ (0x1b >> i & 1 ? sums[7] : 0);
}

static inline void aes_slice_key(uint64_t round_keys[][8], const uint8_t *key, unsigned rounds)
{
    uint32_t columns[4 * (AES256_ROUNDS + 1)], copies[4 * AES_BATCH_BLOCKS];
    aes_expand_key(columns, key, rounds, aes_sub_word);
    for (unsigned round = 0; round <= rounds; round++) {
        for (unsigned i = 0; i < 4 * AES_BATCH_BLOCKS; i++)
            copies[i] = columns[4 * round + (i & 3)] ^ (round > 0 ? AES_SBOX_CONSTANT : 0);
        little_endian_words32(copies, 4 * AES_BATCH_BLOCKS);
        aes_slice(round_keys[round], (const uint8_t *)copies);
    }
}

static inline void aes_encrypt_batch(uint8_t batch[AES_BATCH_BYTES], const uint64_t round_keys[][8],
                                     unsigned rounds)
{
    uint64_t planes[8];
    aes_slice(planes, batch);
    for (unsigned round = 0; round < rounds; round++) {
        UNROLL
        for (unsigned i = 0; i < 8; i++)
            planes[i] = aes_shift_rows(planes[i] ^ round_keys[round][i]);
        AES_SBOX(planes);
        if (round + 1 < rounds)
            aes_mix_columns(planes);
    }
    for (unsigned i = 0; i < 8; i++)
        planes[i] ^= round_keys[rounds][i];
    aes_unslice(batch, planes);
}

static inline void aes_encrypt_blocks(uint8_t *out, const uint8_t *in, size_t blocks,
                                      const uint64_t round_keys[][8], unsigned rounds)
{
    uint8_t batch[AES_BATCH_BYTES] = {0};
    size_t length = 16 * blocks;
    for (size_t done = 0; done < length; done += sizeof batch) {
        size_t step = length - done < sizeof batch ? length - done : sizeof batch;
        memcpy(batch, in + done, step);
        aes_encrypt_batch(batch, round_keys, rounds);
        memcpy(out + done, batch, step);
    }
}

static inline void aes_keystream(uint8_t *out, size_t length, const uint8_t nonce[12],
                                 const uint64_t round_keys[][8], unsigned rounds)
{
    uint8_t batch[AES_BATCH_BYTES];
    uint32_t counter = 0;
    for (size_t done = 0; done < length; done += sizeof batch) {
        for (unsigned block = 0; block < AES_BATCH_BLOCKS; block++) {
            uint32_t big_endian = big_endian32(counter++);
            memcpy(batch + 16 * block, nonce, 12);
            memcpy(batch + 16 * block + 12, &big_endian, 4);
        }
        aes_encrypt_batch(batch, round_keys, rounds);
        memcpy(out + done, batch, length - done < sizeof batch ? length - done : sizeof batch);
    }
}

#endif
