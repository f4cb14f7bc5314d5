/* The AES-256 keystream with Armv8's AES instructions. */
#include "armv8/aes_instructions.h"

#include "aes_hardware.h"

void aes256_nonce_stream(uint8_t *out, size_t length, const uint8_t key[32],
                         const uint8_t nonce[12])
{
    aes_hardware_stream(out, length, key, nonce);
}
