/* The AES-256 keystream for the Cortex-M4, bitsliced across 32 blocks.
 *
 * Within 256 blocks only the counter's last byte changes. It reaches one S-box of the first round
 * and one column of the second, so the rest of those rounds is kept from batch to batch. */
#include "aes.h"
#include "aes_schedule.h"
#include "m4/dsp.h"
#include "share.h"

enum { AES_LANES = 32, AES_LANE_BYTES = AES_LANES * AES_BLOCKBYTES };

/* Bit j of planes[column][row][i] has weight 2^i in that byte of block j. */
typedef struct {
    uint32_t planes[4][4][8];
} aes_lanes;

/* In aes_round.S. The first adds a key to each of so many columns, then applies the S-box without
 * its constant. The second writes the first 1 or 4 columns of MixColumns(ShiftRows(in)). */
void kemrig_aes_substitute(uint32_t (*columns)[4][8], const uint32_t *key, int count);
void kemrig_aes_mix(aes_lanes *out, const aes_lanes *in, int count);

/* The last column of the blocks from counter on, which AES_LANES divides. */
static void slice_counter(uint32_t column[4][8], uint32_t counter)
{
    static const uint32_t lane_bits[5] = {0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00,
                                          0xffff0000};
    UNROLL
    for (int bit = 0; bit < 32; bit++)
        column[3 - bit / 8][bit % 8] = bit < 5 ? lane_bits[bit] : 0 - (counter >> bit & 1);
}

/* early[i] is the state after the S-boxes of round i + 1. */
static void update_early_rounds(aes_lanes early[2], const uint32_t *keys, uint32_t counter)
{
    int columns = counter % 256 == 0 ? 4 : 1, first = 4 - columns;
    if (columns == 4)
        memset(&early[0], 0, sizeof early[0]);
    slice_counter(early[0].planes[3], counter);
    kemrig_aes_substitute(early[0].planes + first, keys + first, columns);
    kemrig_aes_mix(&early[1], &early[0], columns);
    kemrig_aes_substitute(early[1].planes, keys + 4, columns);
}

/* Exchanges bit i of each byte of word j with bit j of that byte of word i. */
INLINE void transpose_bits(uint32_t words[8])
{
    uint32_t x[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        x[i] = load_in_turn(words + i);
    UNROLL
    for (int stage = 0; stage < 3; stage++) {
        int distance = 4 >> stage;
        uint32_t mask = stage == 0 ? 0x0f0f0f0f : stage == 1 ? 0x33333333 : 0x55555555;
        UNROLL
        for (int i = 0; i < 8; i++) {
            if (!(i & distance)) {
                uint32_t difference = (x[i] >> distance ^ x[i + distance]) & mask;
                x[i] = in_register(x[i] ^ difference << distance);
                x[i + distance] = in_register(x[i + distance] ^ difference);
            }
        }
    }
    UNROLL
    for (int i = 0; i < 8; i++)
        store_in_turn(words + i, x[i]);
}

/* One column of blocks k, k + 8, k + 16 and k + 24, with the last ShiftRows and key. */
INLINE void write_column(uint8_t *out, const aes_lanes *state, int column, int k, uint32_t key)
{
    uint32_t rows[4];
    UNROLL
    for (int row = 0; row < 4; row++)
        rows[row] = load_in_turn(&state->planes[(column + row) & 3][row][k]);
    UNROLL
    for (int half = 0; half < 2; half++) {
        uint32_t even = half ? pack_highs(rows[0], rows[2]) : pack_lows(rows[0], rows[2]);
        uint32_t odd = half ? pack_highs(rows[1], rows[3]) : pack_lows(rows[1], rows[3]);
        uint32_t difference = (even >> 8 ^ odd) & 0x00ff00ff;
        uint8_t *at = out + AES_BLOCKBYTES * (k + 16 * half) + 4 * column;
        set_word_at(at, even ^ difference << 8 ^ key);
        set_word_at(at + 8 * AES_BLOCKBYTES, odd ^ difference ^ key);
    }
}

static NOINLINE void write_blocks(uint8_t *out, aes_lanes *state, const uint32_t key[4])
{
    ROLLED
    for (int byte = 0; byte < 16; byte++)
        transpose_bits(state->planes[byte >> 2][byte & 3]);
    ROLLED
    for (int k = 0; k < 8; k++) {
        UNROLL
        for (int column = 0; column < 4; column++)
            write_column(out, state, column, k, key[column]);
    }
}

void aes256_nonce_stream(uint8_t *out, size_t length, const uint8_t key[32],
                         const uint8_t nonce[12])
{
    SHARE_BEGIN();
    uint32_t keys[4 * (AES256_ROUNDS + 1)];
    aes_expand_key(keys, key, AES256_ROUNDS, aes_sub_word);
    aes_add_nonce(keys, nonce);
    for (int i = 4; i < 4 * (AES256_ROUNDS + 1); i++)
        keys[i] ^= AES_SBOX_CONSTANT;

    aes_lanes early[2], late[2];
    for (size_t done = 0; done < length; done += AES_LANE_BYTES) {
        update_early_rounds(early, keys, done / AES_BLOCKBYTES);
        aes_lanes *state = &early[1];
        for (int round = 2; round < AES256_ROUNDS; round++) {
            kemrig_aes_mix(&late[round & 1], state, 4);
            state = &late[round & 1];
            kemrig_aes_substitute(state->planes, keys + 4 * round, 4);
        }
        /* late[0] is free to hold a batch that out has no room for. */
        uint8_t *batch = length - done < AES_LANE_BYTES ? (uint8_t *)&late[0] : out + done;
        write_blocks(batch, state, keys + 4 * AES256_ROUNDS);
        if (batch != out + done)
            memcpy(out + done, batch, length - done);
    }
    SHARE_END(SHARE_AES);
}
