"""mlkem-native, SUPERCOP, OpenSSH and liboqs: small trees of our own, and the crate oqs-sys."""

import pytest
import toy_kem
from in_process import kemrig
from support import needs, needs_avx2
from toy_kem import write

from kemrig.core.errors import KemrigError
from kemrig.variants.dropin.layouts import recipe_for
from kemrig.variants.dropin.request import Request
from tools import liboqs, pqclean

QUICK = ("-p", "native", "-o", "O1")
RANDOM = "../../common/random/random.h"
GOALS = {"goal-constbranch": "", "goal-constindex": ""}


def recipe(path, scheme, primitives=""):
    return recipe_for(Request(path, scheme, {}, path / "cache", path / "mirrors", primitives))


def core(body, **more):
    code = f"""
    #include "crypto_core.h"
    #include "crypto_hash_sha256.h"
    int CRYPTO_NAMESPACE(helper)(void) {{ return crypto_core_OUTPUTBYTES; }}
    int crypto_core(unsigned char *out, const unsigned char *in, const unsigned char *key,
                    const unsigned char *constant) {{ {body} }}
    """
    return {"api.h": "#define CRYPTO_OUTPUTBYTES 32\n", "core.c": code, **more}


HASHES = "return crypto_hash_sha256(out, in, CRYPTO_NAMESPACE(helper)());"
HASH = "int crypto_hash(unsigned char *out, const unsigned char *in, unsigned long long length)"
BREAKS = "__builtin_trap();"


@pytest.fixture
def supercop(tmp_path):
    """A KEM calls one core, which calls another, which calls a hash that the tree lacks."""
    digest = f"""
    #include "crypto_kem.h"
    #include "crypto_core_outer.h"
    #include <libkeccak.a.headers/SimpleFIPS202.h>
    {toy_kem.DIGEST} {{ crypto_core_outer(out, in, 0, 0); SHA3_256(out, out, 32); }}
    """
    outer = core("return crypto_core_inner(out, in, key, constant);")
    outer["core.c"] = '#include "crypto_core_inner.h"\n' + outer["core.c"]
    directories = {
        "crypto_kem/toy/factored": {"api.h": toy_kem.SIZES, "kem.c": toy_kem.KEM, "h.c": digest},
        "crypto_core/outer/ref": outer,
        "crypto_core/inner/ref": core(HASHES, **GOALS),
        "crypto_core/inner/avx": core(HASHES, architectures="amd64\nx86\n", **GOALS),
        "crypto_core/inner/neon": core(HASHES, architectures="aarch64\n", **GOALS),
        "crypto_core/inner/avx2": core(BREAKS, architectures="amd64\n"),  # not constant-time
        "crypto_core/inner/portable": core("\n#include <openssl/evp.h>\n", **GOALS),
    }
    for name, files in directories.items():
        write(tmp_path / "super cop" / name, files)
    return tmp_path / "super cop"


def test_supercop_chooses_for_each_tier(supercop):
    facts = recipe(supercop / "crypto_kem/toy/factored", "toy").facts
    assert "avx for core_inner" in facts["NOTES_avx2"]
    assert "neon for core_inner" in facts["NOTES_aarch64"]
    assert "kemrig's for hash_sha256; ref for core_inner, core_outer" in facts["NOTES_portable"]


def test_supercop_takes_what_compiles_and_links_whatever_its_text_mentions(supercop):
    dead = "\n#ifdef __AVX512F__\n#include <openssl/evp.h>\n_mm512_setzero_si512();\n#endif\n"
    write(supercop / "crypto_core/inner/little", core(dead + HASHES, **GOALS))
    write(supercop / "crypto_core/inner/faster", core("int sponge(); return sponge();", **GOALS))
    facts = recipe(supercop / "crypto_kem/toy/factored", "toy").facts
    assert "avx for core_inner" in facts["NOTES_avx2"]
    assert "little for core_inner" in facts["NOTES_portable"]


def test_supercop_takes_our_hash_only_when_asked(supercop):
    code = '#include "crypto_hash.h"\n' + HASH + "{ return 0; }"
    write(supercop / "crypto_hash/sha256/ref", {"api.h": "", "hash.c": code})
    kem = supercop / "crypto_kem/toy/factored"
    assert "ref for core_outer, hash_sha256" in recipe(kem, "toy").facts["NOTES_avx2"]
    assert "kemrig's for hash_sha256" in recipe(kem, "toy", "kemrig").facts["NOTES_avx2"]


def test_supercop_links_one_tier_in_separate_namespaces(supercop, tmp_path):
    selected = ("--impl", f"toy={supercop}/crypto_kem/toy/factored", "--variant", "factored")
    done = kemrig("test", *selected, "-p", "emu-a72", "--check", "round-trip", cwd=tmp_path)
    assert "1 passed, 0 failed" in done.stdout
    assert "neon for core_inner" in done.stdout


def test_supercop_names_a_primitive_that_is_not_checked_out(supercop):
    (supercop / "crypto_core/outer/ref/api.h").unlink()
    header = recipe(supercop / "crypto_kem/toy/factored", "toy").supplied["crypto_core_outer.h"]
    assert header.startswith('#error "crypto_core/outer')


OPENSSH = """
#include "includes.h"
#ifdef USE_SNTRUP761X25519
#include <string.h>
#include "crypto_api.h"
#define crypto_declassify(x, y) do {} while (0)
extern volatile crypto_int16 crypto_int16_optblocker;
int crypto_kem_sntrup761_keypair(unsigned char *pk, unsigned char *sk) {
    memset(pk, crypto_int16_optblocker, crypto_kem_sntrup761_PUBLICKEYBYTES);
    return randombytes(sk, crypto_kem_sntrup761_SECRETKEYBYTES) || randombytes(pk, 32);
}
int crypto_kem_sntrup761_dec(unsigned char *k, const unsigned char *c, const unsigned char *sk) {
    unsigned char hash[64];
    crypto_hash_sha512(hash, c, crypto_kem_sntrup761_CIPHERTEXTBYTES);
    crypto_declassify(hash, sizeof hash);
    memcpy(k, hash, crypto_kem_sntrup761_BYTES);
    return 0;
}
int crypto_kem_sntrup761_enc(unsigned char *c, unsigned char *k, const unsigned char *pk) {
    randombytes(c, crypto_kem_sntrup761_CIPHERTEXTBYTES);
    return crypto_kem_sntrup761_dec(k, c, 0);
}
#endif
"""
UNCONFIGURED = {"includes.h": '#include "config.h"\n', "crypto_api.h": '#include "includes.h"\n'}


@needs("gcc")
@pytest.mark.parametrize("beside", [{}, UNCONFIGURED], ids=["alone", "checkout"])
def test_openssh(tmp_path, beside):
    source = write(tmp_path / "ssh", {"sntrup761.c": OPENSSH, **beside}) / "sntrup761.c"
    selected = ("--impl", f"toy={source}", "--variant", "sntrup761")
    done = kemrig("test", *selected, *QUICK, "--check", "round-trip", cwd=tmp_path)
    assert "1 passed, 0 failed" in done.stdout
    assert '#include "crypto_declassify.h"' in recipe(source, "toy").replaced[source]


@pytest.fixture
def mlkem_native(tmp_path):
    names = ("src/kem.c", "src/native/aarch64/ntt.S", "src/fips202/native/aarch64/keccak.S")
    names += ("mlkem_native.h", "src/native/riscv64/ntt.c")
    for name in names:
        path = tmp_path / "mlkem" / name
        write(path.parent, {path.name: ""})
    return tmp_path


@pytest.mark.parametrize("inside", [".", "mlkem"])
def test_mlkem_native_turns_on_the_back_ends_that_it_has(mlkem_native, inside):
    found = recipe(mlkem_native / inside, "ml-kem-1024")
    built = {source.name: list(part.tiers) for part in found.parts for source in part.sources}
    assert built == {"kem.c": [], "ntt.S": ["aarch64"], "keccak.S": ["aarch64"]}
    assert "MLK_CONFIG_PARAMETER_SET=1024" in found.definitions
    assert found.facts["BACK_ENDS_aarch64"] == "ARITH FIPS202"
    assert "portable C" in found.facts["NOTES_avx2"]


def test_mlkem_native_is_not_kyber(mlkem_native):
    with pytest.raises(KemrigError, match="has no kyber768"):
        recipe(mlkem_native, "kyber768")


def test_frodokem_takes_its_size_and_its_matrix_from_the_scheme(tmp_path):
    code = toy_kem.KEM.replace("api.h", "api_frodo976.h").replace("randombytes.h", RANDOM)
    declarations = toy_kem.DECLARATIONS
    for operation in ("keypair", "enc", "dec"):
        name = f"crypto_kem_{operation}"
        code, declarations = (t.replace(name, f"{name}_Frodo976") for t in (code, declarations))
    wanted = "defined _AES128_FOR_A_ && defined _FAST_GENERIC_ && defined NIX"
    files = {
        "FrodoKEM/src/frodo976.c": f"#if {wanted}\n{code}\n#endif\n",
        "FrodoKEM/src/api_frodo976.h": toy_kem.SIZES + declarations,
        "common/aes/aes_c.c": toy_kem.digest_by("string.h", "memcpy(out, in, 32);"),
        "common/aes/aes_ni.c": "#error for x86 alone",
        "common/random/random.h": "#error the runner's takes its place",
    }
    empty = ("frodo640.c", "frodo_macrify.c", "util.c", "../../common/sha3/fips202.c")
    checkout = write(tmp_path / "LWEKE", files | {f"FrodoKEM/src/{name}": "" for name in empty})
    selected = ("--impl", f"FrodoKEM-976-AES={checkout}", "-p", "emu-a72", "-o", "O1")
    assert "1 passed" in kemrig("test", *selected, "--check", "determinism").stdout
    with pytest.raises(KemrigError, match="frodokem640aes"):
        recipe(checkout / "FrodoKEM", "frodokem641aes")


@pytest.fixture
def oqs():
    try:
        return liboqs.root() / "src" / "kem"
    except pqclean.Unavailable as error:
        pytest.skip(error.cause)


def gives_known_answers(scheme, directory, *arguments):
    selected = ("--impl", f"{scheme}={directory}", "--variant", directory.name)
    done = kemrig("test", *selected, *arguments, "--check", "known-answers")
    assert "1 passed, 0 failed, 0 skipped" in done.stdout


@needs("gcc")
@needs_avx2
def test_liboqs_on_x86(oqs):
    gives_known_answers("ml-kem-512", oqs / "ml_kem/mlkem-native_ml-kem-512_x86_64", *QUICK)


def test_liboqs_on_aarch64(oqs):
    directory = oqs / "ml_kem/mlkem-native_ml-kem-512_aarch64"
    gives_known_answers("ml-kem-512", directory, "-p", "emu-a72", "-o", "O1")


def test_liboqs_gives_each_directory_its_own_names(oqs):
    found = recipe(oqs / "kyber/pqcrystals-kyber_kyber1024_avx2", "kyber1024")
    assert found.functions["dec"] == "pqcrystals_kyber1024_avx2_dec"
    assert found.sizes["SECRETKEYBYTES"] == 3168
    assert list(found.needs) == ["avx2", "bmi2", "popcnt"]


@needs("gcc")
@needs_avx2
def test_liboqs_frodokem(oqs):
    gives_known_answers("frodokem640aes", oqs / "frodokem", *QUICK)


def test_the_scheme_chooses_among_liboqs_bike(oqs):
    found = recipe(oqs / "bike" / "additional_r4", "BIKE-L3")
    assert found.functions["enc"] == "OQS_KEM_bike_l3_encaps" and "LEVEL=3" in found.definitions
    assert found.sizes["PUBLICKEYBYTES"] == 3083
    with pytest.raises(KemrigError, match="did you mean 'bikel"):
        recipe(oqs / "bike", "bikel2")


def test_even_libjades_ref_is_x86_code(oqs):
    found = recipe(oqs / "kyber" / "libjade_kyber768_ref", "kyber768")
    assert found.arch == ["x86_64"] and found.functions["dec"] == "libjade_kyber768_ref_dec"


@pytest.mark.parametrize("name", ["ml_kem", "."])
def test_liboqs_points_to_the_library_for_the_rest(oqs, name):
    with pytest.raises(KemrigError, match=r"liboqs\.a"):
        recipe(oqs / name, "kyber768")
