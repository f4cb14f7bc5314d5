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
DEFINE_KEM(STACK_BOUND(MUL_STACK, 5), STACK_BOUND(MUL_PAIR_STACK, 10),
           STACK_BOUND(MUL_PAIR_STACK, 11))
#else
DEFINE_KEM(STACK_BOUND(DEEPEST_KERNEL, 7), STACK_BOUND(MUL_STACK, 6), STACK_BOUND(MUL_STACK, 9))
#endif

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
