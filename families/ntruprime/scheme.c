#include "scheme.h"

#include <string.h>

#include "byte_order.h"
#include "randombytes.h"
#include "sha2.h"

void hash_two(uint8_t *out, int domain, const uint8_t *a, size_t a_length, const uint8_t *b,
              size_t b_length)
{
    uint8_t digest[64];
    sha512_prefixed(digest, (uint8_t)domain, a, a_length, b, b_length);
    memcpy(out, digest, HASH_BYTES);
}

static int random_words(uint32_t *words)
{
    memset(words + P, 0, (PADDED - P) * sizeof *words);
    int status = randombytes((uint8_t *)words, P * sizeof *words);
    little_endian_words32(words, P);
    return status;
}

int random_small(int8_t *f)
{
    uint32_t words[PADDED] ALIGNED;
    if (random_words(words) != 0)
        return -1;
    small_from_words(f, words);
    return 0;
}

int random_short(int8_t *f)
{
    uint32_t words[PADDED] ALIGNED;
    if (random_words(words) != 0)
        return -1;
    short_from_words(f, words);
    return 0;
}
