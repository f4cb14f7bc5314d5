/* The three operations of a library whose functions take the usual arguments and return a status.
 */
#include "glue.h"

IMPORT(int, LIBRARY_KEYPAIR, (uint8_t *, uint8_t *));

int kemrig_library_keypair(uint8_t *pk, uint8_t *sk)
{
    return LIBRARY_KEYPAIR(pk, sk);
}

/* Only liboqs's signatures come here, and its verify takes the message first. */
#if defined(LIBRARY_SIGNATURE)
IMPORT(int, LIBRARY_SIGNATURE, (uint8_t *, size_t *, const uint8_t *, size_t, const uint8_t *));
IMPORT(int, LIBRARY_VERIFY, (const uint8_t *, size_t, const uint8_t *, size_t, const uint8_t *));

int kemrig_library_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                             const uint8_t *sk)
{
    return LIBRARY_SIGNATURE(sig, siglen, m, mlen, sk);
}

int kemrig_library_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *pk)
{
    return LIBRARY_VERIFY(m, mlen, sig, siglen, pk);
}
#elif defined(LIBRARY_SIGNATURE_CTX)
IMPORT(int, LIBRARY_SIGNATURE_CTX,
       (uint8_t *, size_t *, const uint8_t *, size_t, const uint8_t *, size_t, const uint8_t *));
IMPORT(int, LIBRARY_VERIFY_CTX,
       (const uint8_t *, size_t, const uint8_t *, size_t, const uint8_t *, size_t,
        const uint8_t *));

int kemrig_library_signature_ctx(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                                 const uint8_t *ctx, size_t ctxlen, const uint8_t *sk)
{
    return LIBRARY_SIGNATURE_CTX(sig, siglen, m, mlen, ctx, ctxlen, sk);
}

int kemrig_library_verify_ctx(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                              const uint8_t *ctx, size_t ctxlen, const uint8_t *pk)
{
    return LIBRARY_VERIFY_CTX(m, mlen, sig, siglen, ctx, ctxlen, pk);
}
#else
IMPORT(int, LIBRARY_ENC, (uint8_t *, uint8_t *, const uint8_t *));
IMPORT(int, LIBRARY_DEC, (uint8_t *, const uint8_t *, const uint8_t *));

int kemrig_library_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    return LIBRARY_ENC(ct, ss, pk);
}

int kemrig_library_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    return LIBRARY_DEC(ss, ct, sk);
}
#endif
