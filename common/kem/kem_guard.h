/* The public functions, for a family's kem.c. Each runs an operation, then wipes the registers and
 * the stack that the operation used, and leaves no half-made output behind a failure. The
 * operations are NOINLINE, so that their frames lie below the caller's. So are the kernels, or
 * link-time optimisation would add their frames to the operation's. `kemrig test` fails a build
 * whose frames reach deeper than its wipe. */
#ifndef KEMRIG_KEM_GUARD_H
#define KEMRIG_KEM_GUARD_H

#include "ct.h"
#include "kem_operations.h"
#include "wipe.h"

/* Bytes of stack that an operation takes beyond its arrays. */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
enum { FRAME_SLACK = 256 * sizeof(void *) };
#else
enum { FRAME_SLACK = 16384 };
#endif

/* Returns 0 if status is 0. Otherwise zeroes both outputs and returns -1. */
INLINE int zero_on_failure(int status, uint8_t *a, size_t a_length, uint8_t *b, size_t b_length)
{
    if (status == 0)
        return 0;
    memset(a, 0, a_length);
    memset(b, 0, b_length);
    return -1;
}

/* Defines them around the functions of kem_operations.h, which take so many bytes of stack. */
#define DEFINE_KEM(keypair_stack, enc_stack, dec_stack)                                       \
    DEFINE_WIPE(wipe_keypair_stack, keypair_stack)                                            \
    DEFINE_WIPE(wipe_enc_stack, enc_stack)                                                    \
    DEFINE_WIPE(wipe_dec_stack, dec_stack)                                                    \
                                                                                              \
    int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)                                          \
    {                                                                                         \
        int status = scheme_keypair(pk, sk);                                                  \
        wipe_keypair_stack();                                                                 \
        return zero_on_failure(status, pk, CRYPTO_PUBLICKEYBYTES, sk, CRYPTO_SECRETKEYBYTES); \
    }                                                                                         \
                                                                                              \
    int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)                           \
    {                                                                                         \
        int status = scheme_enc(ct, ss, pk);                                                  \
        wipe_enc_stack();                                                                     \
        return zero_on_failure(status, ct, CRYPTO_CIPHERTEXTBYTES, ss, CRYPTO_BYTES);         \
    }                                                                                         \
                                                                                              \
    int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)                     \
    {                                                                                         \
        int status = scheme_dec(ss, ct, sk);                                                  \
        wipe_dec_stack();                                                                     \
        return zero_on_failure(status, ss, CRYPTO_BYTES, ss, 0);                              \
    }

#endif
