/* The public functions: each runs an operation, then wipes the stack that it used. */
#include "kem_guard.h"
#include "scheme.h"

/* The recipe bounds the stack under a kernel. Above it lie the polynomials of pke.c, and in
 * decapsulation a second ciphertext. */
#define STACK_BOUND(polynomials) (KERNEL_STACK + (polynomials) * sizeof(poly) + FRAME_SLACK)
enum { KEYPAIR_POLYS = K * K + 3 * K, ENCRYPT_POLYS = K * K + 4 * K + 2 };

DEFINE_WIPE(wipe_keypair_stack, STACK_BOUND(KEYPAIR_POLYS))
DEFINE_WIPE(wipe_enc_stack, STACK_BOUND(ENCRYPT_POLYS))
DEFINE_WIPE(wipe_dec_stack, STACK_BOUND(ENCRYPT_POLYS) + CRYPTO_CIPHERTEXTBYTES)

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
    int status = scheme_dec(ss, ct, sk);
    wipe_dec_stack();
    return zero_on_failure(status, ss, CRYPTO_BYTES, ss, 0);
}
