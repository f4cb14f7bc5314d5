/* The three operations of a library whose functions take NIST's arguments and return a status. */
#include "glue.h"

IMPORT(int, LIBRARY_KEYPAIR, (uint8_t *, uint8_t *));
IMPORT(int, LIBRARY_ENC, (uint8_t *, uint8_t *, const uint8_t *));
IMPORT(int, LIBRARY_DEC, (uint8_t *, const uint8_t *, const uint8_t *));

int kemrig_library_keypair(uint8_t *pk, uint8_t *sk)
{
    return LIBRARY_KEYPAIR(pk, sk);
}

int kemrig_library_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    return LIBRARY_ENC(ct, ss, pk);
}

int kemrig_library_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    return LIBRARY_DEC(ss, ct, sk);
}
