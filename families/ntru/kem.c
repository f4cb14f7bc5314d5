/* The KEM around the DPKE (round-3 specification, section 1.12). Each public function runs an
 * operation, then wipes the stack that it used. */
#include "api.h"
#include "dpke.h"
#include "fips202.h"
#include "kem_guard.h"
#include "randombytes.h"

enum { REJECTION_KEY_BYTES = 32 };

typedef struct {
    dpke_secret_key dpke;
    uint8_t rejection_key[REJECTION_KEY_BYTES];
} ntru_secret_key;

_Static_assert(CRYPTO_PUBLICKEYBYTES == SQ_BYTES, "scheme.mk must give the public key's size");
_Static_assert(CRYPTO_SECRETKEYBYTES == sizeof(ntru_secret_key), "and the secret key's");

static NOINLINE void hash_plaintext(uint8_t *ss, const dpke_plaintext *plain)
{
    uint8_t packed[2 * S3_BYTES];
    s3_encode(packed, plain->r);
    s3_encode(packed + S3_BYTES, plain->m);
    sha3_256(ss, packed, sizeof packed);
}

static NOINLINE void hash_rejection(uint8_t *ss, const uint8_t *key, const uint8_t *ct)
{
    uint8_t input[REJECTION_KEY_BYTES + SQ_BYTES];
    memcpy(input, key, REJECTION_KEY_BYTES);
    memcpy(input + REJECTION_KEY_BYTES, ct, SQ_BYTES);
    sha3_256(ss, input, sizeof input);
}

static NOINLINE int draw_plaintext(dpke_plaintext *plain)
{
    uint8_t coins[COIN_BYTES];
    if (randombytes(coins, sizeof coins) != 0)
        return -1;
    dpke_sample_plaintext(plain, coins);
    return 0;
}

int scheme_keypair(uint8_t *pk, uint8_t *sk_bytes)
{
    ntru_secret_key *sk = (ntru_secret_key *)sk_bytes;
    uint8_t coins[COIN_BYTES];
    if (randombytes(coins, sizeof coins) != 0)
        return -1;
    dpke_keypair(pk, &sk->dpke, coins);
    return randombytes(sk->rejection_key, REJECTION_KEY_BYTES);
}

int scheme_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    dpke_plaintext plain;
    if (draw_plaintext(&plain) != 0)
        return -1;
    dpke_encrypt(ct, &plain, pk);
    hash_plaintext(ss, &plain);
    return 0;
}

int scheme_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk_bytes)
{
    const ntru_secret_key *sk = (const ntru_secret_key *)sk_bytes;
    dpke_plaintext plain;
    uint8_t rejection[CRYPTO_BYTES];
    int32_t invalid = dpke_decrypt(&plain, ct, &sk->dpke);
    hash_rejection(rejection, sk->rejection_key, ct);
    hash_plaintext(ss, &plain);
    ct_copy_if(ss, rejection, CRYPTO_BYTES, invalid);
    return 0;
}

/* The recipe bounds the stack under any kernel. The scheme's own frames are its arrays and some
 * slack. */
#define STACK_BOUND(bytes_per_coefficient) \
    (KERNEL_STACK + (bytes_per_coefficient) * PADDED + FRAME_SLACK)

DEFINE_KEM(STACK_BOUND(22), STACK_BOUND(9), STACK_BOUND(9))
