/* Kyber as of round 3. Unlike ML-KEM it leaves K out of the key's seed, and accepts every key. */
#include "scheme.h"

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
    return fo_round3_encapsulate(ct, ss, pk, KECCAK_SHAKE);
}

int scheme_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    fo_round3_decapsulate(ss, ct, sk, KECCAK_SHAKE);
    return 0;
}
