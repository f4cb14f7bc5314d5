/* The SHA-512 compression function. A build links exactly one sha512_blocks.c. */
#ifndef KEMRIG_SHA512_BLOCKS_H
#define KEMRIG_SHA512_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

#define sha512_blocks kemrig_sha512_blocks

enum { SHA512_BLOCK_BYTES = 128 };

INLINE uint64_t sha512_rotate(uint64_t x, unsigned n)
{
    return x >> n | x << (64 - n);
}

/* Absorbs whole blocks, possibly none. The input needs no alignment. */
void sha512_blocks(uint64_t state[8], const uint8_t *in, size_t blocks);

#endif
