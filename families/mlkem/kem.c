/* The public functions: each runs an operation, then wipes the stack that it used. */
#include "kem_guard.h"
#include "scheme.h"

/* The recipe bounds the stack under a kernel. Above it lie the polynomials of pke.c, and in
 * decapsulation a second ciphertext. */
#define STACK_BOUND(polynomials) (KERNEL_STACK + (polynomials) * sizeof(poly) + FRAME_SLACK)
enum { KEYPAIR_POLYS = K * K + 3 * K, ENCRYPT_POLYS = K * K + 4 * K + 2 };

DEFINE_KEM(STACK_BOUND(KEYPAIR_POLYS), STACK_BOUND(ENCRYPT_POLYS),
           STACK_BOUND(ENCRYPT_POLYS) + CRYPTO_CIPHERTEXTBYTES)
