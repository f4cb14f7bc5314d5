/* AES keystreams with a processor's AES instructions. Its aes_instructions.h comes first, with:
 *
 *   aes_block, aes_load(bytes)       a block in a register
 *   aes_counter_block(n)             eight zero bytes, then n in big-endian order
 *   aes_hardware_sub_word(word)      the S-box on each byte
 *   aes_encrypt(out, blocks, count, columns, rounds)     writes count blocks, and spoils `blocks`
 */
#ifndef KEMRIG_AES_HARDWARE_H
#define KEMRIG_AES_HARDWARE_H

#include "aes.h"
#include "aes_schedule.h"
#include "share.h"

/* Enough independent blocks to fill the AES pipes of wide cores. */
enum { AES_BATCH_BLOCKS = 8, AES_BATCH_BYTES = AES_BATCH_BLOCKS * AES_BLOCKBYTES };

INLINE void aes_hardware_keystream(uint8_t *out, size_t length, const uint8_t *nonce,
                                   const uint32_t *columns, unsigned rounds)
{
    uint8_t first[AES_BLOCKBYTES] = {0}, last[AES_BATCH_BYTES];
    memcpy(first, nonce, AESCTR_NONCEBYTES);
    aes_block origin = aes_load(first);
    for (size_t done = 0; done < length; done += AES_BATCH_BYTES) {
        /* A batch starts at a multiple of its size, so its counters differ only in their low bits.
         */
        aes_block start = origin ^ aes_counter_block(done / AES_BLOCKBYTES);
        aes_block batch[AES_BATCH_BLOCKS];
        UNROLL
        for (unsigned i = 0; i < AES_BATCH_BLOCKS; i++)
            batch[i] = start ^ aes_counter_block(i);
        int whole = length - done >= AES_BATCH_BYTES;
        aes_encrypt(whole ? out + done : last, batch, AES_BATCH_BLOCKS, columns, rounds);
        if (!whole)
            memcpy(out + done, last, length - done);
    }
}

INLINE void aes_hardware_stream(uint8_t *out, size_t length, const uint8_t *key,
                                const uint8_t *nonce)
{
    SHARE_BEGIN();
    uint32_t columns[4 * (AES256_ROUNDS + 1)];
    aes_expand_key(columns, key, AES256_ROUNDS, aes_hardware_sub_word);
    aes_hardware_keystream(out, length, nonce, columns, AES256_ROUNDS);
    SHARE_END(SHARE_AES);
}

#endif
