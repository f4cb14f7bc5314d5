/* All that the runner knows of a signature scheme: its calls and its sizes, under the names that
 * src/kemrig/primitives/sign.py gives them. Only operations.c includes this, after runner.h.
 *
 * A drop-in's api.h defines KEMRIG_HAS_<key> for each form of function that its code has. Without
 * any, the code is taken to have NIST's three. */
#include <string.h>

#include "api.h"

/* APIs return a length through a size_t or an unsigned long long. On a little-endian processor, a
 * zeroed 64-bit word takes either. One that does not fit 32 bits is reported as the largest. */
static inline uint32_t narrowed(uint64_t length)
{
    return length > UINT32_MAX ? UINT32_MAX : (uint32_t)length;
}

static const void *context;
static size_t context_length;

/* For all later calls that take one. */
static int run_context(void *bytes, uint32_t *length)
{
    context = bytes;
    context_length = *length;
    return 0;
}

#if defined(KEMRIG_HAS_signature_ctx) && defined(KEMRIG_HAS_verify_ctx)
enum { DETACHED = 1, DETACHED_CONTEXT = 1 };
#define SIGN_DETACHED(sig, siglen, m, mlen, sk) \
    crypto_sign_signature_ctx(sig, siglen, m, mlen, context, context_length, sk)
#define VERIFY_DETACHED(sig, siglen, m, mlen, pk) \
    crypto_sign_verify_ctx(sig, siglen, m, mlen, context, context_length, pk)
#elif defined(KEMRIG_HAS_signature) && defined(KEMRIG_HAS_verify)
enum { DETACHED = 1, DETACHED_CONTEXT = 0 };
#define SIGN_DETACHED crypto_sign_signature
#define VERIFY_DETACHED crypto_sign_verify
#else
enum { DETACHED = 0, DETACHED_CONTEXT = 0 };
#endif

#if defined(KEMRIG_HAS_sign_ctx) && defined(KEMRIG_HAS_open_ctx)
enum { ATTACHED = 1, ATTACHED_CONTEXT = 1 };
#define SIGN(sm, smlen, m, mlen, sk) \
    crypto_sign_ctx(sm, smlen, m, mlen, context, context_length, sk)
#define OPEN(m, mlen, sm, smlen, pk) \
    crypto_sign_open_ctx(m, mlen, sm, smlen, context, context_length, pk)
#elif (defined(KEMRIG_HAS_sign) && defined(KEMRIG_HAS_open)) || !defined(SIGN_DETACHED)
enum { ATTACHED = 1, ATTACHED_CONTEXT = 0 };
#define SIGN crypto_sign
#define OPEN crypto_sign_open
#else
/* The code has only detached signatures. A signed message is then one of full length, followed by
 * the message. */
enum { ATTACHED = 0, ATTACHED_CONTEXT = DETACHED_CONTEXT };

static inline int SIGN(uint8_t *sm, uint64_t *smlen, const uint8_t *m, size_t mlen, void *sk)
{
    size_t siglen = 0;
    memmove(sm + CRYPTO_BYTES, m, mlen);
    int status = SIGN_DETACHED(sm, (void *)&siglen, sm + CRYPTO_BYTES, mlen, sk);
    if (status == 0 && siglen != CRYPTO_BYTES)
        wire_refuse("signatures that vary in length need crypto_sign and crypto_sign_open");
    *smlen = CRYPTO_BYTES + mlen;
    return status;
}

static inline int OPEN(uint8_t *m, uint64_t *mlen, uint8_t *sm, size_t smlen, void *pk)
{
    if (smlen < CRYPTO_BYTES)
        return -1;
    size_t length = smlen - CRYPTO_BYTES;
    int status = VERIFY_DETACHED(sm, CRYPTO_BYTES, sm + CRYPTO_BYTES, length, pk);
    if (status == 0) {
        memmove(m, sm + CRYPTO_BYTES, length);
        *mlen = length;
    }
    return status;
}
#endif

/* FIPS 204's Sign_internal and Verify_internal, with an empty prefix before the message. */
#if defined(KEMRIG_HAS_signature_mu) && defined(KEMRIG_HAS_verify_mu)
enum { INTERNAL = 1, EXTERNAL_MU = 1 };
#define SIGN_INTERNAL(...) crypto_sign_signature_mu(__VA_ARGS__, message_is_mu)
#define VERIFY_INTERNAL(...) crypto_sign_verify_mu(__VA_ARGS__, message_is_mu)
#elif defined(KEMRIG_HAS_signature_internal) && defined(KEMRIG_HAS_verify_internal)
enum { INTERNAL = 1, EXTERNAL_MU = 0 };
#define SIGN_INTERNAL crypto_sign_signature_internal
#define VERIFY_INTERNAL crypto_sign_verify_internal
#else
enum { INTERNAL = 0, EXTERNAL_MU = 0 };
#define SIGN_INTERNAL(...) (-1)
#define VERIFY_INTERNAL(...) (-1)
#endif

static void *internal_rnd;
static int message_is_mu;

/* Sends all later detached calls to the internal functions. */
static int run_internal(void *rnd, uint32_t *is_mu)
{
    internal_rnd = rnd;
    message_is_mu = *is_mu != 0;
    return 0;
}

/* src/kemrig/checks/sign/calls.py reads these bits. */
static int run_forms(void)
{
    return ATTACHED | ATTACHED_CONTEXT << 1 | DETACHED << 2 | DETACHED_CONTEXT << 3 |
           INTERNAL << 4 | EXTERNAL_MU << 5;
}

static int run_keypair(void *pk, void *sk)
{
    return crypto_sign_keypair(pk, sk);
}

static int run_sign(void *sm, uint32_t *smlen, void *m, uint32_t *mlen, void *sk)
{
    uint64_t length = 0;
    int status = SIGN(sm, (void *)&length, m, *mlen, sk);
    *smlen = narrowed(length);
    return status;
}

static int run_verify(void *m, uint32_t *mlen, void *sm, uint32_t *smlen, void *pk)
{
    uint64_t length = 0;
    int status = OPEN(m, (void *)&length, sm, *smlen, pk);
    *mlen = status == 0 ? narrowed(length) : 0;
    return status;
}

#ifndef SIGN_DETACHED
#define SIGN_DETACHED(sig, siglen, m, mlen, sk) (-1)
#define VERIFY_DETACHED(sig, siglen, m, mlen, pk) (-1)
#endif

static int run_sign_detached(void *sig, uint32_t *siglen, void *m, uint32_t *mlen, void *sk)
{
    uint64_t length = 0;
    int status = internal_rnd
                     ? SIGN_INTERNAL(sig, (void *)&length, m, *mlen, NULL, 0, internal_rnd, sk)
                     : SIGN_DETACHED(sig, (void *)&length, m, *mlen, sk);
    *siglen = narrowed(length);
    return status;
}

static int run_verify_detached(void *sig, uint32_t *siglen, void *m, uint32_t *mlen, void *pk)
{
    return internal_rnd ? VERIFY_INTERNAL(sig, *siglen, m, *mlen, NULL, 0, pk)
                        : VERIFY_DETACHED(sig, *siglen, m, *mlen, pk);
}

/* clang-format off */
#define PRIMITIVE_OPERATIONS                                   \
    {"keypair", (void (*)(void))run_keypair},                  \
    {"sign", (void (*)(void))run_sign},                        \
    {"verify", (void (*)(void))run_verify},                    \
    {"sign_detached", (void (*)(void))run_sign_detached},      \
    {"verify_detached", (void (*)(void))run_verify_detached},  \
    {"context", (void (*)(void))run_context},                  \
    {"internal", (void (*)(void))run_internal},                \
    {"forms", (void (*)(void))run_forms}
/* clang-format on */

static inline void record_sizes(void)
{
    record_number("pk", CRYPTO_PUBLICKEYBYTES);
    record_number("sk", CRYPTO_SECRETKEYBYTES);
    record_number("sig", CRYPTO_BYTES);
}
