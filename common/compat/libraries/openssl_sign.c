/* ML-DSA and SLH-DSA through OpenSSL's EVP. */
#include "glue.h"

#if LIBRARY_PUBLICKEYBYTES <= 64 /* SLH-DSA, whose public key is two hashes */
enum { HEDGE_BYTES = LIBRARY_PUBLICKEYBYTES / 2, SEED_BYTES = 3 * HEDGE_BYTES };
#else
enum { HEDGE_BYTES = 32, SEED_BYTES = 32 };
#endif
#include "openssl.h"

IMPORT(void *, EVP_SIGNATURE_fetch, (void *, const char *, const char *));
IMPORT(int, EVP_PKEY_sign_message_init, (void *, void *, const struct parameter *));
IMPORT(int, EVP_PKEY_sign, (void *, uint8_t *, size_t *, const uint8_t *, size_t));
IMPORT(int, EVP_PKEY_verify_message_init, (void *, void *, const struct parameter *));
IMPORT(int, EVP_PKEY_verify, (void *, const uint8_t *, size_t, const uint8_t *, size_t));

static void *algorithm;

static int sign_with(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                     const uint8_t *ctx, size_t ctxlen, const uint8_t *sk, const uint8_t *hedge)
{
    struct parameter settings[] = {
        {"test-entropy", OCTETS, hedge, HEDGE_BYTES, SIZE_MAX},
        {ctxlen ? "context-string" : NULL, OCTETS, ctx, ctxlen, SIZE_MAX},
        {NULL, 0, NULL, 0, 0},
    };
    void *key = NULL;
    void *context = parse(&key, KEY_PAIR, ONLY("priv", OCTETS, sk, LIBRARY_SECRETKEYBYTES));
    *siglen = LIBRARY_BYTES;
    bool done = context && EVP_PKEY_sign_message_init(context, algorithm, settings) == 1 &&
                EVP_PKEY_sign(context, sig, siglen, m, mlen) == 1;
    return finish(done, key, context);
}

int kemrig_library_signature_ctx(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                                 const uint8_t *ctx, size_t ctxlen, const uint8_t *sk)
{
    uint8_t hedge[HEDGE_BYTES];
    if (randombytes(hedge, sizeof hedge))
        return -1;
    int status = sign_with(sig, siglen, m, mlen, ctx, ctxlen, sk, hedge);
    OPENSSL_cleanse(hedge, sizeof hedge);
    return status;
}

int kemrig_library_verify_ctx(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                              const uint8_t *ctx, size_t ctxlen, const uint8_t *pk)
{
    struct parameter *settings = ctxlen ? ONLY("context-string", OCTETS, ctx, ctxlen) : NULL;
    void *key = NULL;
    void *context = parse(&key, PUBLIC_KEY, ONLY("pub", OCTETS, pk, LIBRARY_PUBLICKEYBYTES));
    bool done = context && EVP_PKEY_verify_message_init(context, algorithm, settings) == 1 &&
                EVP_PKEY_verify(context, sig, siglen, m, mlen) == 1;
    return finish(done, key, context);
}

/* One signature fills OpenSSL's caches of algorithms. */
static bool sign_once(void)
{
    uint8_t pk[LIBRARY_PUBLICKEYBYTES], sk[LIBRARY_SECRETKEYBYTES], sig[LIBRARY_BYTES];
    uint8_t zeros[SEED_BYTES] = {0};
    size_t length;
    return keypair_from(pk, sk, zeros) == 0 &&
           sign_with(sig, &length, zeros, 1, NULL, 0, sk, zeros) == 0 &&
           kemrig_library_verify_ctx(sig, length, zeros, 1, NULL, 0, pk) == 0;
}

void kemrig_library_prepare(void)
{
    if (!load_provider(NULL) || !(algorithm = EVP_SIGNATURE_fetch(NULL, LIBRARY_ALGORITHM, NULL)) ||
        !sign_once())
        kemrig_library_give_up("OpenSSL's default provider does not serve " LIBRARY_ALGORITHM);
}
