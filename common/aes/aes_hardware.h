/* The AES-256 keystream, around two functions that use a processor's AES instructions. */
#ifndef KEMRIG_AES_HARDWARE_H
#define KEMRIG_AES_HARDWARE_H

#include "aes.h"
#include "aes_schedule.h"
#include "share.h"

/* Enough independent blocks to fill the AES pipes of wide cores. */
enum { AES_BATCH_BLOCKS = 8, AES_BATCH_BYTES = AES_BATCH_BLOCKS * AES_BLOCKBYTES };

static uint32_t aes_hardware_sub_word(uint32_t word);
static void aes_encrypt_counters(uint8_t out[AES_BATCH_BYTES], uint64_t first,
                                 const uint32_t *columns);

INLINE void aes_hardware_stream(uint8_t *out, size_t length, const uint8_t key[32])
{
    SHARE_BEGIN();
    uint32_t columns[4 * (AES256_ROUNDS + 1)];
    aes_expand_key(columns, key, AES256_ROUNDS, aes_hardware_sub_word);
    size_t done = 0;
    for (; length - done >= AES_BATCH_BYTES; done += AES_BATCH_BYTES)
        aes_encrypt_counters(out + done, done / AES_BLOCKBYTES, columns);
    if (done < length) {
        uint8_t last[AES_BATCH_BYTES];
        aes_encrypt_counters(last, done / AES_BLOCKBYTES, columns);
        memcpy(out + done, last, length - done);
    }
    SHARE_END(SHARE_AES);
}

#endif
