/* All that the runner knows of a KEM: its three calls and its sizes, under the names that
 * src/kemrig/primitives/kem.py gives them. Only operations.c includes this, after runner.h. */
#include "api.h"

static int run_keypair(void *pk, void *sk)
{
    return crypto_kem_keypair(pk, sk);
}

static int run_enc(void *ct, void *ss, void *pk)
{
    return crypto_kem_enc(ct, ss, pk);
}

static int run_dec(void *ss, void *ct, void *sk)
{
    return crypto_kem_dec(ss, ct, sk);
}

/* clang-format off */
#define PRIMITIVE_OPERATIONS                   \
    {"keypair", (void (*)(void))run_keypair},  \
    {"enc", (void (*)(void))run_enc},          \
    {"dec", (void (*)(void))run_dec}
/* clang-format on */

static inline void record_sizes(void)
{
    record_number("pk", CRYPTO_PUBLICKEYBYTES);
    record_number("sk", CRYPTO_SECRETKEYBYTES);
    record_number("ct", CRYPTO_CIPHERTEXTBYTES);
    record_number("ss", CRYPTO_BYTES);
}
