/* AES-128, AES-192 and AES-256 in ECB and counter modes, in portable C. */
#include "aes.h"

#include "aes_bitsliced.h"

static void aes_set_key(kemrig_aes_keys *keys, const uint8_t *key, unsigned rounds, int for_counter)
{
    (void)for_counter;
    aes_slice_key(keys->planes, key, rounds);
}

static void aes_ecb(uint8_t *out, const uint8_t *in, size_t blocks, const kemrig_aes_keys *keys,
                    unsigned rounds)
{
    aes_encrypt_blocks(out, in, blocks, keys->planes, rounds);
}

static void aes_ctr(uint8_t *out, size_t length, const uint8_t *nonce, const kemrig_aes_keys *keys,
                    unsigned rounds)
{
    aes_keystream(out, length, nonce, keys->planes, rounds);
}

#include "aes_modes.h"
