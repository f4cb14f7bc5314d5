/* The SHA-512 compression function for the Cortex-M4. */
#include "sha512_blocks.h"

#include "sha512_tables.h"

/* In sha512_compress.S. */
void kemrig_sha512_compress(uint64_t state[8], const uint8_t *block, const uint64_t constants[80]);

void sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++)
        kemrig_sha512_compress(state, in + i * SHA512_BLOCK_BYTES, sha512_round_constants);
}
