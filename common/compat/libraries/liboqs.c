/* liboqs, through the functions of one scheme, so that no other scheme is linked. */
#include "calls.h"

IMPORT(void, OQS_init, (void));
IMPORT(void, OQS_randombytes_custom_algorithm, (void (*)(uint8_t *, size_t)));
#ifdef LIBRARY_SHA3_256
IMPORT(void, LIBRARY_SHA3_256, (uint8_t *, const uint8_t *, size_t));
#endif
#ifdef LIBRARY_SHA2_256
IMPORT(void, LIBRARY_SHA2_256, (uint8_t *, const uint8_t *, size_t));
#endif
#ifdef LIBRARY_SHAKE128_X4
IMPORT(void, LIBRARY_SHAKE128_X4,
       (uint8_t *, uint8_t *, uint8_t *, uint8_t *, size_t, const uint8_t *, const uint8_t *,
        const uint8_t *, const uint8_t *, size_t));
#endif

static void draw(uint8_t *out, size_t length)
{
    randombytes(out, length);
}

/* Each Keccak chooses its code at its first call. On OpenSSL, the first SHA-2 fetches every hash
 * and cipher. */
void kemrig_library_prepare(void)
{
    uint8_t in[1] = {0}, out[4][32];
    OQS_init();
    OQS_randombytes_custom_algorithm(draw);
#ifdef LIBRARY_SHA3_256
    LIBRARY_SHA3_256(out[0], in, sizeof in);
#endif
#ifdef LIBRARY_SHA2_256
    LIBRARY_SHA2_256(out[0], in, sizeof in);
#endif
#ifdef LIBRARY_SHAKE128_X4
    LIBRARY_SHAKE128_X4(out[0], out[1], out[2], out[3], sizeof out[0], in, in, in, in, sizeof in);
#endif
}
