/* The modes with a processor's AES instructions. Include its aes_instructions.h first. */
#ifndef KEMRIG_AES_MODES_HARDWARE_H
#define KEMRIG_AES_MODES_HARDWARE_H

#include "aes_hardware.h"

INLINE void aes_set_key(kemrig_aes_keys *keys, const uint8_t *key, unsigned rounds, int for_counter)
{
    (void)for_counter;
    aes_expand_key(keys->columns, key, rounds, aes_hardware_sub_word);
}

INLINE void aes_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const kemrig_aes_keys *keys,
                    unsigned rounds)
{
    aes_block batch[AES_BATCH_BLOCKS];
    size_t done = 0;
    for (; blocks - done >= AES_BATCH_BLOCKS; done += AES_BATCH_BLOCKS) {
        UNROLL
        for (unsigned i = 0; i < AES_BATCH_BLOCKS; i++)
            batch[i] = aes_load(in + AES_BLOCKBYTES * (done + i));
        aes_encrypt(out + AES_BLOCKBYTES * done, batch, AES_BATCH_BLOCKS, keys->columns, rounds);
    }
    for (; done < blocks; done++) {
        batch[0] = aes_load(in + AES_BLOCKBYTES * done);
        aes_encrypt(out + AES_BLOCKBYTES * done, batch, 1, keys->columns, rounds);
    }
}

INLINE void aes_ctr(uint8_t *out, size_t length, const uint8_t *nonce, const kemrig_aes_keys *keys,
                    unsigned rounds)
{
    aes_hardware_keystream(out, length, nonce, keys->columns, rounds);
}

#include "aes_modes.h"

#endif
