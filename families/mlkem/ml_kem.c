/* ML-KEM (FIPS 203, Algorithms 16 to 21), with the checks on its inputs. */
#include <stdbool.h>

#include "ct.h"
#include "fips202.h"
#include "randombytes.h"
#include "scheme.h"

/* The modulus check of section 7.2: every coefficient is encoded below Q. */
static NOINLINE bool public_key_is_valid(const uint8_t *pk)
{
    for (size_t i = 0; i < K; i++, pk += POLY_BYTES) {
        poly t;
        uint8_t again[POLY_BYTES];
        poly_decode(&t, pk);
        poly_encode(again, &t);
        if (ct_differ_mask(again, pk, POLY_BYTES))
            return false;
    }
    return true;
}

/* The hash check of section 7.3. It reads only the public parts of the key. */
static NOINLINE bool secret_key_is_valid(const uint8_t *sk)
{
    uint8_t key_hash[SEED_BYTES];
    sha3_256(key_hash, sk + SK_PUBLIC_KEY, CRYPTO_PUBLICKEYBYTES);
    return !ct_differ_mask(key_hash, sk + SK_KEY_HASH, SEED_BYTES);
}

/* J(z || ct). */
static NOINLINE void rejection_key(uint8_t *key, const uint8_t *z, const uint8_t *ct)
{
    shake256incctx j;
    shake256_inc_init(&j);
    shake256_inc_absorb(&j, z, SEED_BYTES);
    shake256_inc_absorb(&j, ct, CRYPTO_CIPHERTEXTBYTES);
    shake256_inc_finalize(&j);
    shake256_inc_squeeze(key, SEED_BYTES, &j);
}

int scheme_keypair(uint8_t *pk, uint8_t *sk)
{
    uint8_t d_and_z[2 * SEED_BYTES], d_and_k[SEED_BYTES + 1];
    if (randombytes(d_and_z, sizeof d_and_z) != 0)
        return -1;
    memcpy(d_and_k, d_and_z, SEED_BYTES);
    d_and_k[SEED_BYTES] = K;
    pke_keypair(pk, sk, d_and_k, sizeof d_and_k);
    fo_complete_key(sk, pk, d_and_z + SEED_BYTES);
    return 0;
}

int scheme_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    uint8_t message[SEED_BYTES], key_hash[SEED_BYTES];
    if (!public_key_is_valid(pk) || randombytes(message, sizeof message) != 0)
        return -1;
    sha3_256(key_hash, pk, CRYPTO_PUBLICKEYBYTES);
    fo_encrypt(ct, ss, pk, key_hash, message);
    return 0;
}

int scheme_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t key[SEED_BYTES], fallback[SEED_BYTES];
    if (!secret_key_is_valid(sk))
        return -1;
    rejection_key(fallback, sk + SK_Z, ct);
    fo_decrypt(key, ct, sk, fallback);
    memcpy(ss, key, sizeof key);
    return 0;
}
