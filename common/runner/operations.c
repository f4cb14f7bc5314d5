/* The only part of the runner that knows the variant. Make defines BUILD_ID and KERNELS. */
#include "runner.h"

#include "api.h"

static int run_keypair(void *pk, void *sk)
{
    return crypto_kem_keypair(pk, sk);
}

static int run_enc(void *ct, void *ss, void *pk)
{
    return crypto_kem_enc(ct, ss, pk);
}

static int run_dec(void *ss, void *ct, void *sk)
{
    return crypto_kem_dec(ss, ct, sk);
}

/* Timing this gives the counter's own overhead. */
static void run_nothing(void)
{
}

/* Kernels take only pointers and integers, so one calling sequence serves them all. Each is
 * declared under another name, since api.h may have declared it properly. */
#define QUOTED(text) #text
#define LABEL(prefix, symbol) QUOTED(prefix) #symbol
#define KERNEL(symbol) void kernel_##symbol(void) __asm__(LABEL(__USER_LABEL_PREFIX__, symbol));
KERNELS
#undef KERNEL

#define KERNEL(symbol) {#symbol, kernel_##symbol},
const struct operation runner_operations[] = {
    {"keypair", (void (*)(void))run_keypair},
    {"enc", (void (*)(void))run_enc},
    {"dec", (void (*)(void))run_dec},
    {"nothing", run_nothing},
    KERNELS{NULL, NULL},
};

void runner_hello(void)
{
    record_begin("hello");
    record_number("protocol", 1);
    record_text("build", BUILD_ID);
    record_number("pk", CRYPTO_PUBLICKEYBYTES);
    record_number("sk", CRYPTO_SECRETKEYBYTES);
    record_number("ct", CRYPTO_CIPHERTEXTBYTES);
    record_number("ss", CRYPTO_BYTES);
    record_end();
}
