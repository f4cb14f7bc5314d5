/* What Kyber and ML-KEM share of the Fujisaki-Okamoto transform (FIPS 203, section 6). */
#include "ct.h"
#include "fips202.h"
#include "scheme.h"

void fo_complete_key(uint8_t *sk, const uint8_t *pk, const uint8_t *z)
{
    memcpy(sk + SK_PUBLIC_KEY, pk, CRYPTO_PUBLICKEYBYTES);
    sha3_256(sk + SK_KEY_HASH, pk, CRYPTO_PUBLICKEYBYTES);
    memcpy(sk + SK_Z, z, SEED_BYTES);
}

void fo_encrypt(uint8_t *ct, uint8_t *key, const uint8_t *pk, const uint8_t *key_hash,
                const uint8_t *message)
{
    uint8_t input[2 * SEED_BYTES], key_and_coins[2 * SEED_BYTES];
    memcpy(input, message, SEED_BYTES);
    memcpy(input + SEED_BYTES, key_hash, SEED_BYTES);
    sha3_512(key_and_coins, input, sizeof input);
    pke_encrypt(ct, pk, message, key_and_coins + SEED_BYTES);
    memcpy(key, key_and_coins, SEED_BYTES);
}

void fo_decrypt(uint8_t *key, const uint8_t *ct, const uint8_t *sk, const uint8_t *fallback)
{
    uint8_t message[SEED_BYTES], expected[CRYPTO_CIPHERTEXTBYTES];
    pke_decrypt(message, sk, ct);
    fo_encrypt(expected, key, sk + SK_PUBLIC_KEY, sk + SK_KEY_HASH, message);
    ct_copy_if(key, fallback, SEED_BYTES, ct_differ_mask(ct, expected, sizeof expected));
}
