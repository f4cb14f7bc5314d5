/* Drives an export. Each run but keypair reads pk, sk, ct and ss from its input.
 *   keypair, enc, dec   makes that call, the process's first, on a stack of its own, and takes a
 *                       signal there; then writes the four buffers and that stack
 *   overlap             puts ss all over each input, and prints the places that change a result */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include "api.h"

static struct buffers {
    uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
    uint8_t ct[CRYPTO_CIPHERTEXTBYTES], ss[CRYPTO_BYTES];
} given;

static uint32_t generator = 1;
static char operation;
static int status;

int randombytes(uint8_t *out, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        generator = generator * 1664525 + 1013904223;
        out[i] = (uint8_t)(generator >> 24);
    }
    return 0;
}

static void on_signal(int number)
{
    (void)number;
}

static void call_and_take_signal(void)
{
    if (operation == 'k')
        status = crypto_kem_keypair(given.pk, given.sk);
    else if (operation == 'e')
        status = crypto_kem_enc(given.ct, given.ss, given.pk);
    else
        status = crypto_kem_dec(given.ss, given.ct, given.sk);
    raise(SIGUSR1);
}

static void first_call(void)
{
    static uint8_t stack[1 << 18];
    static ucontext_t caller, callee;
    signal(SIGUSR1, on_signal);
    getcontext(&callee);
    callee.uc_stack.ss_sp = stack;
    callee.uc_stack.ss_size = sizeof stack;
    callee.uc_link = &caller;
    makecontext(&callee, call_and_take_signal, 0);
    swapcontext(&caller, &callee);
    fwrite(&given, sizeof given, 1, stdout);
    fwrite(stack, sizeof stack, 1, stdout);
}

/* ss starts at that offset of a copy of the buffers, so it may lie across pk and sk or sk and ct.
 */
static void overlap_dec(size_t offset, uint8_t damage)
{
    uint8_t expected[CRYPTO_BYTES];
    struct buffers copy = given;
    uint8_t *ss = (uint8_t *)&copy + offset;
    copy.ct[0] ^= damage;
    status |= crypto_kem_dec(expected, copy.ct, copy.sk) | crypto_kem_dec(ss, copy.ct, copy.sk);
    if (memcmp(ss, expected, sizeof expected) != 0)
        printf("dec %zu\n", offset);
}

static void overlap_enc(size_t offset)
{
    struct buffers copy = given;
    generator = 1;
    status |= crypto_kem_enc(copy.ct, copy.pk + offset, copy.pk);
    if (memcmp(copy.pk + offset, given.ss, CRYPTO_BYTES) ||
        memcmp(copy.ct, given.ct, sizeof copy.ct))
        printf("enc %zu\n", offset);
}

static void overlap(void)
{
    enum { SK = sizeof given.pk, CT = SK + sizeof given.sk, END = CT + sizeof given.ct };
    for (size_t offset = 0; offset < SK - CRYPTO_BYTES; offset += 101)
        overlap_enc(offset);
    overlap_enc(SK - CRYPTO_BYTES);
    for (uint8_t damage = 0; damage < 2; damage++) {
        for (size_t offset = SK; offset < END; offset += 101)
            overlap_dec(offset, damage);
        for (size_t back = 0; back <= 3; back++) /* a key ends in its hash and rejection seed */
            overlap_dec(CT - back * CRYPTO_BYTES, damage);
        overlap_dec(END - CRYPTO_BYTES, damage);
    }
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    operation = arguments[1][0];
    if (operation != 'k' && fread(&given, sizeof given, 1, stdin) != 1)
        return 2;
    if (operation == 'o')
        overlap();
    else
        first_call();
    return status != 0;
}
