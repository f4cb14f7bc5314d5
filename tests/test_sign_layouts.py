"""The forms in which signature code comes."""

import json

import pytest
import toy_kem
import toy_sign
from in_process import kemrig
from support import needs

from kemrig.core.errors import BuildError, UsageError
from kemrig.primitives.sign import SIGN
from kemrig.variants.dropin import interface, recognition
from kemrig.variants.dropin.layouts import liboqs_cmake

SIZES = toy_sign.API.partition("int crypto_sign_keypair")[0]
# As SUPERCOP has it: lengths of unsigned long long, and no declarations.
ATTACHED_ONLY = """
#include <string.h>
#include "crypto_sign.h"
int crypto_sign_keypair(unsigned char *pk, unsigned char *sk)
{
    memset(pk, 1, crypto_sign_PUBLICKEYBYTES);
    memset(sk, 2, crypto_sign_SECRETKEYBYTES);
    return 0;
}
int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk)
{
    memmove(sm, m, mlen);
    sm[mlen] = sk[0];
    *smlen = mlen + 1;
    return 0;
}
int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk)
{
    memmove(m, sm, *mlen = smlen - 1);
    return sm[smlen - 1] - 2 * pk[0];
}
"""
MLDSA_NATIVE = """
#include <string.h>
_Static_assert(MLD_CONFIG_PARAMETER_SET == 65, "");
#define TAIL const char *in, size_t length, const char *ctx, size_t ctxlen, const char *key
int mldsa_keypair(char *pk, char *sk) { return pk[1951] = sk[4031] = 0; }
int mldsa_signature(char *sig, size_t *siglen, TAIL) { return -1; }
int mldsa_verify(char *sig, size_t siglen, TAIL) { return -1; }
int mldsa_sign(char *sm, size_t *smlen, TAIL)
{
    memmove(sm + 3309, in, length);
    *smlen = 3309 + length;
    return ctxlen + key[4031];
}
int mldsa_open(char *m, size_t *mlen, TAIL)
{
    memmove(m, in + 3309, *mlen = length - 3309);
    return ctxlen + key[1951];
}
/* Such a signature spells out the arguments. */
int mldsa_signature_internal(char *sig, size_t *siglen, const char *m, size_t mlen, const char *pre,
                             size_t prelen, const char *rnd, const char *sk, int is_mu)
{
    memcpy(sig, (char[]){m[0], mlen, prelen, rnd[31], sk[4031], is_mu}, *siglen = 6);
    return 0;
}
int mldsa_verify_internal(char *sig, size_t siglen, TAIL, int is_mu)
{
    return memcmp(sig, (char[]){in[0], length, ctxlen, 4, key[1951], is_mu}, siglen);
}
"""


def round_trip(workspace, *arguments):
    return kemrig("test", *arguments, "-o", "O1", "--check=round-trip", cwd=workspace).stdout


def test_supercops_long_lengths_reach_a_32_bit_processor(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/api.h").write_text(SIZES)
    (tmp_path / "code/sign.c").write_text(ATTACHED_ONLY)
    output = round_trip(tmp_path, "--impl", "new=code", "-p", "emu-m4")
    assert "only attached signatures are tested" in output


def write_mldsa_native(workspace):
    (workspace / "checkout/mldsa/src").mkdir(parents=True)
    (workspace / "checkout/mldsa/mldsa_native.h").touch()
    (workspace / "checkout/mldsa/src/sign.c").write_text(MLDSA_NATIVE)


@needs("gcc")
def test_mldsa_native_is_called_with_contexts_and_sized_by_the_scheme(tmp_path):
    write_mldsa_native(tmp_path)
    arguments = ("speed", "-p", "native", "-o", "O1", "-i", 4, "--impl")
    assert "verify" in kemrig(*arguments, "ml-dsa-65=checkout", cwd=tmp_path).stdout
    with pytest.raises(UsageError, match="mldsa-native, which has no dilithium3"):
        kemrig(*arguments, "dilithium3=checkout", cwd=tmp_path)


@needs("gcc")
@pytest.mark.parametrize("mode", ["sigGen", "sigVer"])
def test_acvps_internal_groups_reach_the_internal_functions(tmp_path, mode):
    write_mldsa_native(tmp_path)
    fixed = {"rnd": "04" * 32, "sk": "05" * 4032, "pk": "05" * 1952, "testPassed": True}
    with_mu = {"signatureInterface": "internal", "externalMu": True}
    pre_hashed = {"signatureInterface": "external", "preHash": "preHash"}
    arguments = ("test", "--impl", "ml-dsa-65=checkout", "-p", "native", "-o", "O1")
    arguments += ("--check=known-answers", "--vectors", "acvp.json")
    for status, flag, wanted in ((0, "01", "checked 2 of 3 vectors"), (1, "00", "of tcId 2")):
        groups = [
            {"parameterSet": "ML-DSA-65", **group, "tests": [fixed | test]}
            for group, test in (
                ({}, {"tcId": 1, "message": "0708", "signature": "070200040500"}),
                (with_mu, {"tcId": 2, "mu": "09" * 64, "signature": f"0940000405{flag}"}),
                (pre_hashed, {"tcId": 3, "message": "07", "signature": "00"}),
            )
        ]
        document = {"algorithm": "ML-DSA", "mode": mode, "testGroups": groups}
        (tmp_path / "acvp.json").write_text(json.dumps(document))
        assert wanted in kemrig(*arguments, cwd=tmp_path, status=status).stdout


def test_new_copies_the_reference_and_unties_its_links(tmp_path):
    original = toy_sign.write(tmp_path, "shared") / "sign.c"
    link = toy_sign.write(tmp_path, "clean") / "sign.c"
    link.unlink()
    link.symlink_to("../shared/sign.c")
    kemrig("new", "toy", "mine", cwd=tmp_path)
    copy = tmp_path / "crypto_sign/toy/mine/sign.c"
    assert not copy.is_symlink() and copy.read_bytes() == original.read_bytes()
    assert "1 passed" in round_trip(tmp_path, "toy", "--variant", "mine", "-p", "native")


@needs("gcc")
def test_an_adapter_names_detached_functions_alone(tmp_path):
    toy_sign.write(tmp_path / "elsewhere", "code")
    (tmp_path / "mine.mk").write_text(
        "ROOT := elsewhere/crypto_sign/toy/code\n"
        "SIGNATURE_CTX := crypto_sign_signature\nVERIFY_CTX := crypto_sign_verify\n"
    )
    output = round_trip(tmp_path, "--impl", "new=mine.mk", "-p", "native")
    assert "it has only detached signatures" in output


def test_a_function_of_liboqs_that_is_named_sign_is_detached():
    wrapper = "extern int x_sign(uint8_t *sig, size_t *siglen, IN m, size_t mlen, IN sk);"
    assert liboqs_cmake._functions(wrapper, "x_", SIGN) == {"signature": "x_sign"}


def test_sources_that_liboqs_shares_belong_to_each_parameter_set(tmp_path):
    block = """if(OQS_ENABLE_SIG_toy_{0})
    add_library({0} OBJECT sig_toy_{0}.c shared/sign.c)
    target_include_directories({0} PRIVATE ${{CMAKE_CURRENT_LIST_DIR}}/{0})
    target_include_directories({0} PRIVATE ${{CMAKE_CURRENT_LIST_DIR}}/shared)\nendif()\n"""
    lengths = ("public_key", "secret_key", "signature")
    files = {
        "CMakeLists.txt": block.format("a") + block.format("b"),
        "sig_toy.h": "".join(f"#define OQS_SIG_toy_b_length_{name} 9\n" for name in lengths),
        "sig_toy_b.c": "#if defined(OQS_ENABLE_SIG_toy_b)\nextern int b_keypair(P pk, P sk);",
    }
    family = toy_kem.write(tmp_path / "sig/toy", files)
    target = liboqs_cmake.target_of(family / "b", SIGN)
    assert (target.sources, target.functions) == (
        [family / "shared/sign.c"],
        {"keypair": "b_keypair"},
    )
    with pytest.raises(BuildError, match="not one implementation"):
        liboqs_cmake.target_of(family / "shared", SIGN)


def test_a_function_is_known_by_its_parameters():
    crystals = """
    int pq_ref(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen,
               const uint8_t *ctx, size_t ctxlen, const uint8_t *sk);
    int pq_ref_open(uint8_t m[LENGTH(1, 2)], size_t *mlen, const uint8_t *sm, size_t smlen, IN pk);
    int crypto_sign_verify_internal(IN sig, size_t, IN m, size_t, IN pre, size_t, IN pk);
    kemrig_expands_crypto_sign pq_ref
    kemrig_expands_crypto_sign_open pq_ref_open
    """
    found = interface.functions_in(crystals, SIGN)
    assert found.pop("verify_internal") == "crypto_sign_verify_internal"
    assert found == {"sign_ctx": "crypto_sign", "open": "crypto_sign_open"}


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        ("new", "int crypto_sign_open();", "sign"),
        ("falcon-kem", "int crypto_kem_dec();", "kem"),
        ("ml-dsa-65", "", "sign"),
        ("new", "", "kem"),
    ],
)
def test_the_code_or_else_the_name_tells_the_primitive(tmp_path, scheme, text, expected):
    (tmp_path / "api.h").write_text(text)
    assert recognition.primitive_of(tmp_path, scheme).name == expected
