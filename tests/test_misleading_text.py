"""C whose text says one thing, and whose compiler another."""

import shutil

import pytest
import toy_kem
import toy_sign
from in_process import kemrig
from test_checkouts import PQM4, THUMB
from test_terms import FALSE_SHA3, SHA3, toy
from toy_kem import digest_by, plain, write

from kemrig.core.workspace import Workspace
from kemrig.primitives.sign import SIGN
from kemrig.variants.catalog import Catalog
from kemrig.variants.dropin import layouts
from kemrig.variants.dropin.request import Request
from tools import liboqs, pqclean

EARLY = """keccak_state state;
unsigned char block[168];
shake128_absorb(&state, in, 32);
shake128_squeezeblocks(block, 1, &state);
for (int i = 0; i < 32; i++)
    out[i] = block[i];"""


def dead(text):
    return f"#if 0\n{text}\n#endif\n"


def recipe(tmp_path, path, scheme="toy", **more):
    request = Request(path, scheme, {}, tmp_path / "cache", tmp_path / "external", **more)
    return layouts.recipe_for(request)


def described(tmp_path, directory, scheme="toy", primitives=""):
    catalog = Catalog(Workspace(tmp_path), [f"{scheme}={directory}"], primitives)
    return catalog.describe(catalog.given[0])


@pytest.fixture
def pqm4(tmp_path):
    headers = {"common/aes-publicinputs.h": "", "common/crypto_declassify.h": ""}
    return write(tmp_path / "pqm4", PQM4 | headers)


def test_a_checkouts_signature_has_the_forms_that_its_objects_define(tmp_path, pqm4):
    directory = toy_sign.write(pqm4, "m4f")
    code = toy_sign.CODE.replace("crypto_sign_verify(", "NAMED(verify)(")
    code = code.replace("crypto_sign_signature(", "inner(")
    named = "#define NAMED(name) crypto_sign_##name\n"
    write(directory, {"sign.c": named + code + dead("int crypto_sign_signature(void) { }")})
    found = recipe(tmp_path, directory, primitive=SIGN)
    assert set(found.functions) == {"keypair", "sign", "open", "verify_ctx"}


@pytest.mark.parametrize(
    ("code", "calls_it"),
    [
        (dead('#include "aes-publicinputs.h"'), False),
        ('#include "aes-publicinputs.h"\n', False),
        ("#define AES(name) aes128_##name##_publicinputs\nvoid f(void) { AES(ecb)(); }\n", True),
    ],
    ids=["dead", "unused", "pasted"],
)
def test_only_a_call_of_the_table_aes_excuses_keypair(tmp_path, pqm4, code, calls_it):
    directory = write(pqm4 / "crypto_kem/toy/m4f", plain() | {"xof.c": code})
    found = recipe(tmp_path, directory, primitives="kemrig")
    assert ("SCHEME_TRAITS" in found.facts) == calls_it
    assert found.primitives == ("own" if calls_it else "kemrig")


def test_assembly_that_calls_their_permutation_keeps_it(tmp_path, pqm4):
    files = plain() | {"xof.S": THUMB.format("xof", "b KeccakF1600_StatePermute")}
    directory = write(pqm4 / "crypto_kem/toy/m4f", files)
    assert recipe(tmp_path, directory, primitives="kemrig").primitives == "own"


def test_macros_name_a_checkouts_header_and_a_hash_in_its_assembly(pqm4):
    call = "void xof(void *, int, const void *, int);\nxof(out, LENGTH, in, 32);"
    files = {
        "length.h": "#define LENGTH 32\n",
        "digest.c": '#define HEADER "length.h"\n#include HEADER\n' + digest_by("", call),
        "xof.S": "#define SHAKE(bits) shake##bits\n" + THUMB.format("xof", "b SHAKE(128)"),
    }
    write(pqm4 / "crypto_kem/toy/m4f", plain() | files)
    selected = ("-p", "emu-m4", "-o", "O1", "--primitives", "kemrig", "--check=round-trip")
    assert "1 passed" in kemrig("test", *selected, cwd=pqm4).stdout


@pytest.mark.parametrize(
    "digest",
    [dead("shake128ctx ctx;") + toy_kem.CRYSTALS["digest.c"], digest_by("fips202.h", EARLY)],
    ids=["crystals", "early-crystals"],
)
def test_the_dialect_of_fips202_is_the_one_that_compiles(tmp_path, digest):
    write(tmp_path / "crypto_kem/toy/ref", plain())
    write(tmp_path / "crypto_kem/toy/theirs", plain() | {"digest.c": digest})
    selected = ("toy", "--variant", "theirs", "-p", "native", "-o", "O1", "--check=reference")
    assert "1 passed" in kemrig("test", *selected, cwd=tmp_path).stdout


def test_an_absorb_that_pads_is_not_swapped_for_one_that_does_not(tmp_path):
    header = """typedef struct { int s[60]; } keccak_state; // no shake128_finalize
    void shake128_absorb(keccak_state *, const unsigned char *, unsigned long);
    void shake128_squeeze(unsigned char *, unsigned long, keccak_state *);
    """
    source = "void shake128_absorb() { }\nvoid shake128_squeeze() { }\n"
    body = "keccak_state s;\nshake128_absorb(&s, in, 32);\nshake128_squeeze(out, 32, &s);"
    files = toy(digest_by("fips202.h", body), **{"fips202.h": header, "fips202.c": source})
    variant = described(tmp_path, write(tmp_path / "toy", files), primitives="kemrig")
    assert variant.facts["WHOSE_PRIMITIVES"] == "own"


def test_a_hash_gives_way_though_its_comments_name_the_kem(tmp_path):
    files = toy(SHA3, **FALSE_SHA3)
    files["fips202.c"] += "// for crypto_kem_enc\n"
    variant = described(tmp_path, write(tmp_path / "toy", files), primitives="kemrig")
    assert variant.facts["WHOSE_PRIMITIVES"] == "kemrig"


def test_a_hash_in_a_header_that_a_macro_names_is_its_own(tmp_path):
    digest = '#define HEADER "mix.h"\n#include HEADER\n' + digest_by("", "*out = *in ^ ROUND;")
    files = toy(digest, **{"mix.h": "static const long long ROUND = 0x8000000080008081;\n"})
    assert described(tmp_path, write(tmp_path / "toy", files)).facts["WHOSE_PRIMITIVES"] == "own"


def test_a_dead_definition_does_not_settle_a_parameter(tmp_path):
    directory = write(tmp_path / "toy", plain() | {"params.h": dead("#define KYBER_90S")})
    assert "KYBER_90S=1" in recipe(tmp_path, directory, "kyber512-90s").definitions


@pytest.mark.parametrize("header", ["crypto_kem.h", "crypto_kem_toy.h"])
def test_only_code_that_reads_supercops_header_gets_its_flags(tmp_path, header):
    def is_supercops(name, line):
        directory = write(tmp_path / name, plain(**{"kem.c": line + toy_kem.KEM}))
        return "SUPERCOP" in recipe(tmp_path, directory).facts

    include = f'#include "{header}"\n'
    assert is_supercops("live", include)
    assert not is_supercops("dead", dead(include))


def test_a_macro_may_put_apples_underscore_before_a_name(tmp_path):
    files = {
        "stir.S": "#define C(name) _##name\n.globl C(stir)\nC(stir): add w0, w0, w0\nret\n",
        "digest.c": "int stir(int);\n" + digest_by("", "*out = stir(*in);"),
    }
    found = recipe(tmp_path, write(tmp_path / "toy", plain() | files))
    assert "stir=_stir" in found.definitions and found.arch == ["aarch64"]


def test_a_wrapper_in_its_randombytes_h_draws_from_the_runner(tmp_path):
    wrapper = "static int my_randombytes(void *out, long n) { return randombytes(out, n); }\n"
    files = {
        "randombytes.h": wrapper,
        "kem.c": toy_kem.KEM.replace(" randombytes(", " my_randombytes("),
    }
    write(tmp_path / "crypto_kem/toy/mine", plain() | files)
    command = ("test", "toy", "-p", "native", "-o", "O1", "--check=determinism")
    assert "1 passed" in kemrig(*command, cwd=tmp_path).stdout


def test_liboqs_builds_only_the_hashes_and_calls_only_the_forms_that_are_live(tmp_path):
    try:
        original = liboqs.root() / "src"
    except pqclean.Unavailable as error:
        pytest.skip(error.cause)
    family = shutil.copytree(original / "sig/falcon", tmp_path / "src/sig/falcon")
    (tmp_path / "src/common").symlink_to(original / "common")
    directory = family / "pqclean_falcon-512_clean"
    for source in directory.glob("*.c"):
        source.write_text(dead('#include "aes.h"'))
    code = "#ifdef OQS_ENABLE_SIG_FALCON\n#include <oqs/sha3.h>\n#endif\n"
    code += "void PQCLEAN_FALCON512_CLEAN_crypto_sign(void) { }\n"
    write(directory, {"pqclean.c": code})
    found = recipe(tmp_path, directory, "falcon-512", primitive=SIGN)
    hashes = {source.name for part in found.parts for source in part.sources}
    assert "sha3.c" in hashes and "aes.c" not in hashes
    assert "sign" in found.functions and "open" not in found.functions
