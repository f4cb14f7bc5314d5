/* A toy KEM that hands its secret key to the function named by PROBE. Which of these leak depends
 * on the compiler: the last two are what a careful author would write in place of the first two. */
#include <string.h>

#include "api.h"
#include "compiler.h"
#include "randombytes.h"

enum { MODULUS = 4591, BYTES = CRYPTO_SECRETKEYBYTES, BITS = 8 * BYTES };

NOINLINE void divides(int16_t *work, const uint8_t *secret)
{
    for (int i = 0; i < BYTES; i++)
        work[i] = (int16_t)(secret[i] * 977u / MODULUS);
}

NOINLINE void masks(int16_t *work, const uint8_t *secret)
{
    for (unsigned byte = 0; byte < BYTES; byte++)
        for (unsigned bit = 0; bit < 8; bit++) {
            int16_t all = -(int16_t)(secret[byte] >> bit & 1);
            work[8 * byte + bit] = all & MODULUS / 2;
        }
}

NOINLINE void selects(int16_t *work, const uint8_t *secret)
{
    int16_t first = -(int16_t)(secret[0] & 1);
    for (int i = 0; i < 80; i++)
        work[i] = (work[80 + i] & first) | (work[160 + i] & ~first);
}

NOINLINE void indexes(int16_t *work, const uint8_t *secret)
{
    static const int16_t primes[8] = {653, 761, 857, 953, 1013, 1277, 4591, 7879};
    for (int i = 0; i < BYTES; i++)
        work[i] = primes[secret[i] >> 5];
}

NOINLINE void rarely_branches(int16_t *work, const uint8_t *secret)
{
    uint32_t word;
    memcpy(&word, secret, sizeof word);
    if (word == 0x07614591)
        *(volatile int16_t *)work = 1;
}

/* A public division beside the secret product: only its operands can clear it. */
NOINLINE void multiplies(int16_t *work, const uint8_t *secret)
{
    volatile uint32_t modulus = MODULUS;
    for (int i = 0; i < BYTES; i++)
        work[i] = (int16_t)(secret[i] * ((977u << 20) / modulus) >> 20);
}

NOINLINE void masks_opaquely(int16_t *work, const uint8_t *secret)
{
    for (unsigned i = 0; i < BITS; i++) {
        int32_t all = (int32_t)((uint32_t)secret[i / 8] << (31 - i % 8));
        __asm__("" : "+r"(all));
        all >>= 31;
        __asm__("" : "+r"(all));
        work[i] = (int16_t)(all & MODULUS / 2);
    }
}

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    memset(pk, 0, CRYPTO_PUBLICKEYBYTES);
    return randombytes(sk, BYTES);
}

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    int status = randombytes(ss, CRYPTO_BYTES);
    for (int i = 0; i < CRYPTO_BYTES; i++)
        ct[i] = ss[i] ^ pk[i];
    return status;
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    void (*volatile probe)(int16_t *, const uint8_t *) = PROBE;
    int16_t work[BITS] = {0};
    probe(work, sk);
    memcpy(ss, ct, CRYPTO_BYTES);
    return 0;
}
