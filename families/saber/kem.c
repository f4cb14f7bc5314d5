/* Saber.KEM. Each public function runs an operation, then wipes the stack that it used. */
#include "kem_guard.h"
#include "pke.h"

_Static_assert(SK_PUBLIC_KEY == L * Q_BYTES, "secret key size");

static NOINLINE int saber_keypair(uint8_t *pk, uint8_t *sk)
{
    uint8_t seeds[3][SEED_BYTES];
    for (int i = 0; i < 3; i++)
        if (randombytes(seeds[i], SEED_BYTES) != 0)
            return -1;
    pke_keypair(pk, sk, seeds[0], seeds[1]);
    fo_complete_key(sk, pk, seeds[2]);
    return 0;
}

static NOINLINE int saber_encapsulate(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    return fo_round3_encapsulate(ct, ss, pk, KECCAK_SHA3);
}

static NOINLINE void saber_decapsulate(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    fo_round3_decapsulate(ss, ct, sk, KECCAK_SHA3);
}

/* Under the polynomials of pke.c lies the multiplier, whose stack the recipe bounds, or the bytes
 * of the matrix and a sponge. */
enum { MATRIX_STACK = L * L * Q_BYTES + 1024 };
#define STACK_BOUND(polynomials)                                                                  \
    ((KERNEL_STACK > MATRIX_STACK ? KERNEL_STACK : MATRIX_STACK) + (polynomials) * sizeof(poly) + \
     FRAME_SLACK)

DEFINE_WIPE(wipe_keypair_stack, STACK_BOUND(L *L + 2 * L))
DEFINE_WIPE(wipe_session_stack, STACK_BOUND(L *L + 3 * L + 1) + CRYPTO_CIPHERTEXTBYTES)

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    int status = saber_keypair(pk, sk);
    wipe_keypair_stack();
    return zero_on_failure(status, pk, CRYPTO_PUBLICKEYBYTES, sk, CRYPTO_SECRETKEYBYTES);
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    int status = saber_encapsulate(ct, ss, pk);
    wipe_session_stack();
    return zero_on_failure(status, ct, CRYPTO_CIPHERTEXTBYTES, ss, CRYPTO_BYTES);
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    saber_decapsulate(ss, ct, sk);
    wipe_session_stack();
    return 0;
}
