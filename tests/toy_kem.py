"""An insecure KEM, just large enough to need a hash, in the layouts of other projects."""

SIZES = """
#define CRYPTO_PUBLICKEYBYTES 32
#define CRYPTO_SECRETKEYBYTES (2 * 16)
#define CRYPTO_CIPHERTEXTBYTES 32
#define CRYPTO_BYTES 32
"""
DECLARATIONS = """
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);
"""
DIGEST = "void digest(unsigned char *out, const unsigned char *in)"
KEM = f"""
#include "api.h"
#include "randombytes.h"
{DIGEST};

static void mask(unsigned char *out, const unsigned char *in, const unsigned char *pk)
{{
    for (int i = 0; i < 32; i++)
        out[i] = in[i] ^ pk[i];
}}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk)
{{
    randombytes(sk, 32);
    digest(pk, sk);
    return 0;
}}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk)
{{
    unsigned char message[32];
    randombytes(message, 32);
    mask(ct, message, pk);
    digest(ss, message);
    return 0;
}}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk)
{{
    unsigned char pk[32], message[32];
    digest(pk, sk);
    mask(message, ct, pk);
    digest(ss, message);
    return 0;
}}
"""
PROGRAM = '#include "cycles.h"\nint helper(void) { return 1; }\nint main(void) { return now(); }\n'
GENERATOR = "#include <openssl/missing.h>\nvoid randombytes(unsigned char *x, long n) { }\n"


def digest_by(headers, body):
    includes = "".join(f'#include "{header}"\n' for header in headers.split())
    return f"{includes}{DIGEST}\n{{\n{body}\n}}\n"


def plain(**changes):
    """Its digest is SHAKE128."""
    digest = digest_by("fips202.h", "shake128(out, 32, in, 32);")
    return {"api.h": SIZES + DECLARATIONS, "kem.c": KEM, "digest.c": digest} | changes


def _prefixed(text):
    prefix = "PQCLEAN_TOY_CLEAN_"
    return text.replace("CRYPTO_", f"{prefix}CRYPTO_").replace("crypto_k", f"{prefix}crypto_k")


PQCLEAN = {
    "api.h": _prefixed(SIZES + DECLARATIONS),
    "kem.c": _prefixed(KEM),
    "Makefile": "CFLAGS=-I../../../common\n%.o: %.c\n\t$(error never run)\n",
    "digest.c": digest_by(
        "compat.h fips202.h string.h",
        """shake128ctx ctx;
        PQCLEAN_VLA(uint8_t, block, SHAKE128_RATE);
        shake128_absorb(&ctx, in, 32);
        shake128_squeezeblocks(block, 1, &ctx);
        shake128_ctx_release(&ctx);
        memcpy(out, block, 32);""",
    ),
}

PQAX = plain() | {
    "digest.c": digest_by(
        "arm_neon.h fips202.h fips202x2.h",
        "uint8_t spare[32];\nshake128x2(spare, out, 32, in, in, 32);",
    )
}

CRYSTALS = {
    "api.h": "#define toy_ref_BYTES 32\n",
    "kem.h": SIZES + "#define crypto_kem_keypair toy_ref_keypair\n" + DECLARATIONS,
    "kem.c": KEM.replace("api.h", "kem.h"),
    "randombytes.h": "void randombytes(unsigned char *, unsigned long);\n",
    "randombytes.c": GENERATOR,
    "test/test_toy.c": PROGRAM,
    "test/cpucycles.c": "int cycles(void) { not C }\n",
    "digest.c": digest_by(
        "fips202.h",
        """keccak_state state;
        shake128_init(&state);
        shake128_absorb(&state, in, 5);
        shake128_absorb(&state, in + 5, 27);
        shake128_finalize(&state);
        shake128_squeeze(out, 32, &state);""",
    ),
}

SUPERCOP = {
    "api.h": SIZES,
    "kem.c": KEM.replace("api.h", "crypto_kem.h").replace("< 32", "< crypto_kem_BYTES"),
    "digest.c": "#define same CRYPTO_NAMESPACE(same)\n"
    + digest_by(
        "crypto_kem_toy.h crypto_int16.h crypto_declassify.h fips202.h",
        """CRYPTO_ALIGN(32) crypto_int16 same = crypto_int16_nonzero_mask(7);
        crypto_declassify(&same, sizeof same);
        shake128(out, crypto_kem_toy_BYTES & same, in, 32);""",
    ),
}

# Paths are relative to the implementation, which lies two levels down in its repository.
ARTIFACT = {
    "api.h": SIZES,
    "crypto_kem.h": "#define crypto_kem_enc toy_enc\n" + DECLARATIONS,
    "kem.c": KEM.replace("api.h", "crypto_kem.h"),
    "Makefile": "CFLAGS += -DLENGTH=32 -I../../hash\nRNG = ../../rng\n",
    "test.c": PROGRAM,
    "speed.c": PROGRAM,
    "cycles.h": "int now(void);\n",
    "cycles.c": "int now(void) { not C }\n",
    'it\'s $ub #1/my "dïgest".c': '#include "../odd $#\'.h"\n'
    + digest_by("xof.h", "xof(out, in, LENGTH + NOTHING);"),
    "odd $#'.h": "#define NOTHING 0\n",
    "../../rng/randombytes.h": '#error "the runner has its own"\n',
    "../../rng/randombytes.c": GENERATOR,
    "../../hash/xof.h": "void xof(unsigned char *, const unsigned char *, int);\n",
    "../../hash/unused.c": "int unused(void) { not C }\n",
    "../../hash/xof.c": """
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "fips202.h"
#ifdef BENCH
#include "absent.h"
#endif
void xof(unsigned char *out, const unsigned char *in, int length)
{
    unsigned char *volatile copy = malloc(length);
    assert(copy);
    if (length != 32)
        fprintf(stderr, "%d\\n", length), printf("odd\\n");
    shake128(out, 32, memcpy(copy, in, length), length);
    free(copy);
}
""",
}

OWN_RANDOMBYTES = plain() | {
    "randombytes.h": "void randombytes(unsigned char *, unsigned long);\n",
    "kem.c": KEM
    + "void randombytes(unsigned char *x, unsigned long n) { while (n--) x[n] = 4; }\n"
    + "int main(void) { return 9; }\n",
}

PQM4 = plain() | {
    "config.mk": "elf/crypto_kem_toy_m4f_%.elf: CPPFLAGS += -DFROM_CONFIG\n",
    "macros.i": ".macro give value\n movs r0, #\\value\n bx lr\n.endm\n",
    "length.S": '.syntax unified\n.thumb\n.include "macros.i"\n'
    ".global length\n.type length, %function\nlength:\n give 32\n",
    "digest.c": "#if defined(PQM4) && FROM_CONFIG\nint length(void);\n#else\n#error\n#endif\n"
    + digest_by("fips202.h", "shake128(out, length(), in, 32);"),
}


def write(directory, files):
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory
