/* libntruprime. Its functions return nothing, and its constructors choose their code. */
#include "glue.h"

IMPORT(void, LIBRARY_KEYPAIR, (uint8_t *, uint8_t *));
IMPORT(void, LIBRARY_ENC, (uint8_t *, uint8_t *, const uint8_t *));
IMPORT(void, LIBRARY_DEC, (uint8_t *, const uint8_t *, const uint8_t *));

/* What librandombytes's header makes of the name randombytes. */
void randombytes_internal_void_voidstar_longlong(void *out, long long length)
{
    randombytes(out, (size_t)length);
}

void kemrig_library_prepare(void)
{
}

int kemrig_library_keypair(uint8_t *pk, uint8_t *sk)
{
    LIBRARY_KEYPAIR(pk, sk);
    return 0;
}

int kemrig_library_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    LIBRARY_ENC(ct, ss, pk);
    return 0;
}

int kemrig_library_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    LIBRARY_DEC(ss, ct, sk);
    return 0;
}
