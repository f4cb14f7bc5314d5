/* SHA-384 and SHA-512, around the sha512_blocks.c that the build picks. */
#include "sha2_padding.h"
#include "sha512_blocks.h"
#include "sha512_tables.h"

SHA2_DEFINE_PADDING(sha512, uint64_t, big_endian64)
SHA2_DEFINE_API(384, sha512)
SHA2_DEFINE_API(512, sha512)

void sha512_prefixed(uint8_t out[64], uint8_t prefix, const uint8_t *a, size_t a_length,
                     const uint8_t *b, size_t b_length)
{
    SHARE_BEGIN();
    uint8_t pending[SHA512_BLOCK_BYTES] ALIGNED;
    sha512ctx ctx;
    sha512_inc_init(&ctx);
    pending[ctx.length++] = prefix;
    sha512_absorb(&ctx, pending, a, a_length);
    sha512_finish(out, 64, &ctx, pending, b, b_length);
    SHARE_END(SHARE_SHA2);
}
