/* The public functions: each runs an operation, then wipes the stack that it used. */
#include "kem_guard.h"
#include "scheme.h"

/* The recipe bounds the stack under a product (MUL_STACK) and under an inversion (INV_STACK), and
 * every other kernel fits under MUL_STACK, or for a pair of products MUL_PAIR_STACK. The scheme's
 * own frames are its arrays and some slack.
 */
#define STACK_BOUND(kernel, bytes_per_coefficient) \
    ((kernel) + (bytes_per_coefficient) * PADDED + FRAME_SLACK)
#define DEEPEST_KERNEL (MUL_STACK > INV_STACK ? MUL_STACK : INV_STACK)

#ifdef NTRUP_TAU0
DEFINE_WIPE(wipe_keypair_stack, STACK_BOUND(MUL_STACK, 5))
DEFINE_WIPE(wipe_enc_stack, STACK_BOUND(MUL_PAIR_STACK, 10))
DEFINE_WIPE(wipe_session_stack, STACK_BOUND(MUL_PAIR_STACK, 11))
#else
DEFINE_WIPE(wipe_keypair_stack, STACK_BOUND(DEEPEST_KERNEL, 7))
DEFINE_WIPE(wipe_enc_stack, STACK_BOUND(MUL_STACK, 6))
DEFINE_WIPE(wipe_session_stack, STACK_BOUND(MUL_STACK, 9))
#endif

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    int status = scheme_keypair(pk, sk);
    wipe_keypair_stack();
    return zero_on_failure(status, pk, CRYPTO_PUBLICKEYBYTES, sk, CRYPTO_SECRETKEYBYTES);
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    int status = scheme_enc(ct, ss, pk);
    wipe_enc_stack();
    return zero_on_failure(status, ct, CRYPTO_CIPHERTEXTBYTES, ss, CRYPTO_BYTES);
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    scheme_dec(ss, ct, sk);
    wipe_session_stack();
    return 0;
}

#ifdef NTRUP_BATCH
DEFINE_WIPE(wipe_batch_stack, STACK_BOUND(DEEPEST_KERNEL, 24))

int crypto_kem_keypair_batch(uint8_t *pks, uint8_t *sks, size_t count)
{
    int status = scheme_keypair_batch(pks, sks, count);
    wipe_batch_stack();
    return zero_on_failure(status, pks, count * CRYPTO_PUBLICKEYBYTES, sks,
                           count * CRYPTO_SECRETKEYBYTES);
}
#endif
