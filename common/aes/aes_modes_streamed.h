/* The modes without AES instructions, where aes_stream.c is faster than the portable code. It works
 * in large batches, so it takes AES-256 keystreams only from AES_STREAM_LEAST bytes on. */
#ifndef KEMRIG_AES_MODES_STREAMED_H
#define KEMRIG_AES_MODES_STREAMED_H

#include "aes.h"
#include "aes_bitsliced.h"
#include "ct.h"

/* aes_stream.c expands the key in its own way, so slicing it here waits until that is needed. */
static void aes_set_key(kemrig_aes_keys *keys, const uint8_t *key, unsigned rounds, int for_counter)
{
    if (rounds == AES256_ROUNDS)
        memcpy(keys->key, key, AES256_KEYBYTES);
    keys->sliced = !(rounds == AES256_ROUNDS && for_counter);
    if (keys->sliced)
        aes_slice_key(keys->planes, key, rounds);
}

/* For a context that was left unsliced. With no input, it writes a keystream. */
static NOINLINE void aes_slice_and_encrypt(uint8_t *out, size_t length, const uint8_t *in,
                                           const uint8_t *nonce, const uint8_t *key)
{
    kemrig_aes_keys late;
    const kemrig_aes_keys *keys = &late;
    aes_slice_key(late.planes, key, AES256_ROUNDS);
    if (in)
        aes_encrypt_blocks(out, in, length / AES_BLOCKBYTES, keys->planes, AES256_ROUNDS);
    else
        aes_keystream(out, length, nonce, keys->planes, AES256_ROUNDS);
    ct_wipe(&late, sizeof late);
}

static void aes_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const kemrig_aes_keys *keys,
                    unsigned rounds)
{
    if (keys->sliced)
        aes_encrypt_blocks(out, in, blocks, keys->planes, rounds);
    else
        aes_slice_and_encrypt(out, blocks * AES_BLOCKBYTES, in, NULL, keys->key);
}

static void aes_ctr(uint8_t *out, size_t length, const uint8_t *nonce, const kemrig_aes_keys *keys,
                    unsigned rounds)
{
    if (rounds == AES256_ROUNDS && length >= AES_STREAM_LEAST)
        aes256_nonce_stream(out, length, keys->key, nonce);
    else if (keys->sliced)
        aes_keystream(out, length, nonce, keys->planes, rounds);
    else
        aes_slice_and_encrypt(out, length, NULL, nonce, keys->key);
}

#include "aes_modes.h"

#endif
