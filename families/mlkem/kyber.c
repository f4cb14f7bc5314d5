/* Kyber as of round 3. Unlike ML-KEM it hashes its random message, binds the shared secret to the
 * ciphertext, leaves K out of the key's seed, and accepts every key. */
#include <string.h>

#include "fips202.h"
#include "randombytes.h"
#include "scheme.h"

/* KDF(key || H(ct)). */
static void shared_secret(uint8_t *ss, const uint8_t *key, const uint8_t *ct)
{
    uint8_t input[2 * SEED_BYTES];
    memcpy(input, key, SEED_BYTES);
    sha3_256(input + SEED_BYTES, ct, CRYPTO_CIPHERTEXTBYTES);
    shake256(ss, CRYPTO_BYTES, input, sizeof input);
}

int scheme_keypair(uint8_t *pk, uint8_t *sk)
{
    uint8_t d[SEED_BYTES], z[SEED_BYTES];
    if (randombytes(d, sizeof d) != 0 || randombytes(z, sizeof z) != 0)
        return -1;
    pke_keypair(pk, sk, d, sizeof d);
    fo_complete_key(sk, pk, z);
    return 0;
}

int scheme_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    uint8_t random[SEED_BYTES], message[SEED_BYTES], key_hash[SEED_BYTES], key[SEED_BYTES];
    if (randombytes(random, sizeof random) != 0)
        return -1;
    sha3_256(message, random, sizeof random);
    sha3_256(key_hash, pk, CRYPTO_PUBLICKEYBYTES);
    fo_encrypt(ct, key, pk, key_hash, message);
    shared_secret(ss, key, ct);
    return 0;
}

int scheme_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t key[SEED_BYTES];
    fo_decrypt(key, ct, sk, sk + SK_Z);
    shared_secret(ss, key, ct);
    return 0;
}
