"""Compiled libraries as --impl: real ones from the registries, and small ones made here."""

import os
import re
import shutil
import subprocess
import sys

import in_process
import pytest
from sshd import needs_sshd, sshd
from support import kemrig, needs, speed_rows
from toy_kem import digest_by, plain, write

from kemrig.building.compilers import THIS_ARCH
from kemrig.core.errors import UsageError
from kemrig.runs import store
from kemrig.variants.libraries import static_runner
from kemrig.variants.libraries.interfaces import Interface
from tools import libraries
from tools.pqclean import Unavailable

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="libraries are ELF files")

ANSWERS = ("--check=round-trip", "--check=known-answers")
# Insecure, with ML-KEM-512's sizes.
TOY = """
#include <string.h>
int randombytes(unsigned char *, size_t);
int PREFIX_keypair(char *pk, char *sk) { memset(pk, 1, 800); memset(sk, 2, 1632); return 0; }
int PREFIX_enc(char *ct, unsigned char *ss, char *pk)
{
#ifdef CHECKS
    check();
#endif
    randombytes(ss, 32);
    memset(ct, 3, 768);
    memcpy(ct, ss, 32);
    return 0;
}
int PREFIX_dec(char *ss, char *ct, char *sk) { memcpy(ss, ct, 32); return 0; }
"""


def fetched(find, *arguments):
    try:
        return find(*arguments)
    except Unavailable as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(error.cause)


def selecting(scheme, path):
    return ("--impl", f"{scheme}={path}", "--variant", path.stem)


def toy(path, *prefixes, more="", compiler=("cc",)):
    source = "".join(TOY.replace("PREFIX", prefix) for prefix in prefixes) + more
    compile_it = [*compiler, "-w", "-fPIC", "-x", "c", "-", "-o"]
    if path.suffix == ".so":
        subprocess.run([*compile_it, path, "-shared"], input=source.encode(), check=True)
    else:
        member = path.with_suffix(".o")
        subprocess.run([*compile_it, member, "-c"], input=source.encode(), check=True)
        subprocess.run(["ar", "rcs", path, member], check=True)
    return path


def test_liboqs_is_known_by_its_symbols_and_runs_in_the_emulator(tmp_path):
    disguised = tmp_path / "libcrypto.so"
    shutil.copy(fetched(libraries.liboqs_archive, "aarch64"), disguised)
    done = kemrig("test", *selecting("ml-kem-768", disguised), "-p", "emu-a72", *ANSWERS)
    assert "2 passed, 0 failed, 0 skipped" in done.stdout
    assert "liboqs: includes" in done.stdout


@pytest.mark.parametrize("suffix", [".a", ".so"])
def test_libntruprime_draws_from_the_runner(suffix):
    path = fetched(libraries.libntruprime).with_suffix(suffix)
    done = kemrig("test", *selecting("sntrup761", path), "-p", "native", *ANSWERS)
    assert "2 passed, 0 failed, 0 skipped" in done.stdout


def test_openssl_gives_the_known_answers_and_its_row_says_what_is_timed():
    selected = (*selecting("ml-kem-768", fetched(libraries.libcrypto)), "-p", "native")
    assert "2 passed, 0 failed, 0 skipped" in kemrig("test", *selected, *ANSWERS).stdout
    rows = speed_rows(*selected, "--budget", "0.2")
    assert {row["operation"] for row in rows} == {"keypair", "enc", "dec"}
    assert all("parsing the key" in row["notes"] for row in rows)


def test_openssl_signs_with_slh_dsa():
    selected = selecting("slh-dsa-sha2-128f", fetched(libraries.libcrypto))
    done = kemrig("test", *selected, "-p", "native", "--check=determinism")
    assert "1 passed, 0 failed, 0 skipped" in done.stdout


# In liboqs's form. A signature is the message's length and a byte of the key.
OQS_SIGNATURE = """
int OQS_SIG_NAME_keypair(char *pk, char *sk) { *pk = *sk = sk[1] = 7; return 0; }
int OQS_SIG_NAME_sign(char *sig, long *siglen, char *m, long mlen, char *sk)
{ memcpy(sig, &mlen, 4); sig[4] = *sk; *siglen = 5; return 0; }
int OQS_SIG_NAME_verify(char *m, long mlen, char *sig, long siglen, char *pk)
{ return siglen != 5 || memcmp(sig, &mlen, 4) || sig[4] != *pk; }
"""
OQS_HEADERS = {
    "include/oqs/sig_toy.h": """
#define OQS_SIG_toy_1_length_public_key 1
#define OQS_SIG_toy_1_length_secret_key 2
#define OQS_SIG_toy_1_length_signature 5
""",
    "include/oqs/kem_other.h": """
#define OQS_KEM_other_length_public_key 800
#define OQS_KEM_other_length_secret_key 1632
#define OQS_KEM_other_length_ciphertext 768
#define OQS_KEM_other_length_shared_secret 32
""",
}


@pytest.fixture
def toy_liboqs(tmp_path):
    """As Debian would install it."""
    kem = re.sub("_(enc|dec)", r"_\1aps", TOY).replace("PREFIX", "OQS_KEM_other")
    names = ("toy_1", "toy_2_pkc", "falcon_512")
    code = kem + "".join(OQS_SIGNATURE.replace("NAME", name) for name in names)
    code += "void OQS_init(void) {} void OQS_randombytes_custom_algorithm(void *draw) {}"
    write(tmp_path, OQS_HEADERS)
    (tmp_path / "lib/triplet").mkdir(parents=True)
    return toy(tmp_path / "lib/triplet/liboqs.a", more=code)


@needs("cc", "ar")
@pytest.mark.parametrize(
    ("scheme", "sizes"), [("toy-1", [1, 2, 5]), ("other", [800, 1632, 768, 32])]
)
def test_liboqs_serves_any_scheme_that_its_headers_size(tmp_path, toy_liboqs, scheme, sizes):
    output = tmp_path / "run.json"
    command = ("bench", *selecting(scheme, toy_liboqs), "-p", "native", "-i", 3)
    in_process.kemrig(*command, "--output", output)
    (measurement,) = store.Run.model_validate_json(output.read_bytes()).measurements
    assert list(measurement.sizes.values()) == sizes
    shutil.rmtree(tmp_path / "include")
    assert "keep liboqs's include/oqs/ beside" in kemrig(*command, status=2).stderr


@needs("cc", "ar")
@pytest.mark.parametrize(
    ("scheme", "message"),
    [
        ("falcon-512", "name falcon-padded-512"),
        ("toy-2", "has other, falcon_512, toy_1, toy_2_pkc"),
    ],
)
def test_liboqs_gives_no_relative_in_place_of_a_scheme(toy_liboqs, scheme, message):
    assert message in kemrig("test", "--impl", f"{scheme}={toy_liboqs}", status=2).stderr


# It aborts unless OpenSSL's SHA-256 of nothing starts as it should.
ON_OPENSSL = """
void abort(void), *EVP_sha256(void);
int EVP_Digest(void *, long, void *, void *, void *, void *);
int check()
{
    unsigned char digest[32];
    if (!EVP_Digest("", 0, digest, 0, EVP_sha256(), 0) || memcmp(digest, "\\xe3\\xb0\\xc4\\x42", 4))
        abort();
}
"""


@needs("aarch64-linux-gnu-gcc")
@pytest.mark.parametrize("file", ["toy.a", "toy.so"])
def test_a_library_that_calls_openssl_takes_the_libcrypto_beside_it(tmp_path, monkeypatch, file):
    monkeypatch.setattr(static_runner, "_DEBIANS_FOLDER", tmp_path)
    compiler = ["aarch64-linux-gnu-gcc", "-DCHECKS", "-Wno-implicit-function-declaration"]
    path = toy(tmp_path / file, "crypto_kem", more=ON_OPENSSL, compiler=compiler)
    command = ("test", *selecting("ml-kem-512", path), "-p", "emu-a72", "--check=registers")
    with pytest.raises(UsageError, match=r"put the AArch64 libcrypto\.a"):
        in_process.kemrig(*command)
    archive = fetched(libraries.libcrypto, "aarch64").with_suffix(".a")
    (tmp_path / archive.name).symlink_to(archive)
    output = in_process.kemrig(*command).stdout
    assert "1 passed" in output and "a libcrypto.a of OpenSSL 3." in output


def test_an_adapter_links_libcrypto_in_the_emulator(tmp_path):
    archive = fetched(libraries.libcrypto, "aarch64").with_suffix(".a")
    digest = "#include <string.h>\n" + ON_OPENSSL + digest_by("", "check();\nmemcpy(out, in, 32);")
    adapter = {"config.mk": f'LDLIBS := "{archive}"\n', "settings.h": "#error not the glue's\n"}
    write(tmp_path / "crypto_kem/toy/mine", plain() | adapter | {"digest.c": digest})
    command = ("test", "toy", "-p", "emu-a72", "-o", "O1", "--check=determinism")
    assert "1 passed" in in_process.kemrig(*command, cwd=tmp_path).stdout


def test_openssl_for_aarch64_runs_in_the_emulator():
    selected = (*selecting("ml-kem-768", fetched(libraries.libcrypto, "aarch64")), "-p", "emu-a72")
    done = kemrig("test", *selected, "--check=known-answers", "--check=constant-time")
    assert "2 passed, 0 failed, 0 skipped" in done.stdout
    assert "compares its traces on valid keys" in done.stdout


@needs("aarch64-linux-gnu-gcc")
@pytest.mark.parametrize(
    ("statement", "status", "message"),
    [
        ("getpid();", 1, "the library called getpid, which a static runner lacks"),
        ('asm(".rept 3000; .inst 0x4e284800; .endr");', 1, "illegal instruction 'aese"),
        ("extern __thread int theirs; theirs++;", 2, "another library's thread-local variable"),
    ],
)
def test_an_embedded_library_is_told_what_it_cannot_have(tmp_path, statement, status, message):
    more = f"int getpid(void); __attribute__((constructor)) void first(void) {{ {statement} }}"
    compiler = ["aarch64-linux-gnu-gcc"]
    path = toy(tmp_path / "toy.so", "crypto_kem", more=more, compiler=compiler)
    selected = (*selecting("ml-kem-512", path), "-p", "emu-a72")
    done = kemrig("test", *selected, "--check=registers", status=status)
    assert message in done.stdout + done.stderr


# It aborts unless its thread's variables, and the functions that it chooses, are right.
FOR_A_LOADER = """
void abort(void);
static int seven(void) { return 7; }
static void *choose(unsigned long features) { return features & 2 ? seven : 0; }
static int inner(void) __attribute__((ifunc("choose")));
int exported(void) __attribute__((ifunc("choose")));
__thread int (*first)(void) = seven;
static __thread int zeroed[3] __attribute__((tls_model("initial-exec")));
__attribute__((constructor)) void check(void)
{
    if (zeroed[2]++ || zeroed[2] + first() + inner() + exported() != 22)
        abort();
}
"""


@needs("aarch64-linux-gnu-gcc")
@pytest.mark.parametrize(
    ("file", "status", "message"),
    [
        ("toy.so", 0, "passed: registers"),
        ("toy.a", 2, "it has thread-local variables and indirect functions, and so needs"),
    ],
)
def test_thread_local_variables_and_indirect_functions(tmp_path, file, status, message):
    compiler = ["aarch64-linux-gnu-gcc"]
    path = toy(tmp_path / file, "crypto_kem", more=FOR_A_LOADER, compiler=compiler)
    selected = (*selecting("ml-kem-512", path), "-p", "emu-a72")
    done = kemrig("test", *selected, "--check=registers", status=status)
    assert message in done.stdout + done.stderr


@needs("valgrind")
@pytest.mark.skipif(THIS_ARCH != "x86_64", reason="only x86-64 steps through a shared library")
def test_openssls_validation_of_keys_is_no_leak_and_blind_checks_skip():
    selected = (*selecting("ml-kem-768", fetched(libraries.libcrypto)), "-p", "native")
    checks = ("constant-time", "memcheck", "divisions", "bounds")
    done = kemrig("test", *selected, *(f"--check={name}" for name in checks), status=None)
    assert "2 passed, 0 failed, 2 skipped" in done.stdout


def test_a_library_without_the_scheme_lists_what_it_has():
    done = kemrig("test", "--impl", f"kyber768={fetched(libraries.libntruprime)}", status=2)
    assert "has no kyber768; it has sntrup1013, sntrup1277, sntrup653" in done.stderr
    assert "building" not in done.stderr


@needs("cc", "ar")
@pytest.mark.parametrize(
    ("file", "prefix"), [("a.a", "crypto_kem"), ("b.so", "PQCLEAN_MLKEM512_CLEAN_crypto_kem")]
)
def test_nist_functions_run_and_wrong_answers_fail(tmp_path, file, prefix):
    folder = tmp_path / 'a "b", $c: é'
    folder.mkdir()
    path = toy(folder / file, prefix, "inner", "PQCLEAN_MLKEM768_CLEAN_crypto_kem")
    done = kemrig("test", *selecting("ml-kem-512", path), "-p", "native", *ANSWERS, status=1)
    assert "the digest is" in done.stdout


@needs("cc", "ar")
def test_a_library_has_no_code_size_and_no_hashing_share(tmp_path):

    path, output = toy(tmp_path / "toy.a", "crypto_kem"), tmp_path / "run.json"
    selected = (*selecting("ml-kem-512", path), "-p", "native")
    kemrig("bench", *selected, "--budget", "0.2", "--output", output)
    (measurement,) = store.Run.model_validate_json(output.read_bytes()).measurements
    assert measurement.timings
    assert not measurement.code
    assert not measurement.shares


@needs("cc", "ar")
def test_a_library_for_another_processor_is_skipped(tmp_path):
    selected = selecting("ml-kem-512", toy(tmp_path / "toy.a", "crypto_kem"))
    platform = "emu-a72" if THIS_ARCH == "x86_64" else "emu-m4"
    done = kemrig("test", *selected, "-p", platform, status=2)
    assert f"it is {THIS_ARCH} code, and this is" in done.stderr


@needs("cc", "ar")
def test_unusable_libraries_are_refused(tmp_path):
    twice = toy(tmp_path / "twice.a", "MLKEM512_CLEAN_crypto_kem", "MLKEM512_AVX2_crypto_kem")
    cut = tmp_path / "cut.a"
    cut.write_bytes(twice.read_bytes()[:-100])
    hashing = "void shake128(void); void f(void) { shake128(); }"
    causes = {
        twice: "more than once",
        cut: "is damaged",
        twice.with_suffix(".o"): "not a library",
        toy(tmp_path / "none.so", more="int f;"): "nor any KEM",
        toy(tmp_path / "part.a", "crypto_kem", more=hashing): "calls shake128",
    }
    for path, cause in causes.items():
        assert cause in kemrig("test", "--impl", f"ml-kem-512={path}", status=2).stderr


@pytest.mark.parametrize(
    ("name", "scheme", "fits"),
    [
        ("ntruprime_sntrup761", "sntrup761", True),
        ("kyber_768", "kyber768", True),
        ("PQCLEAN_KYBER76890S_CLEAN_crypto_kem", "kyber768", False),
        ("kyber_768_90s", "kyber768", False),
        ("PQCLEAN_LIGHTSABER_CLEAN_crypto_kem", "saber", False),
        ("saber_lightsaber", "saber", False),
        ("saber_saber", "saber", True),
    ],
)
def test_a_name_must_spell_the_whole_scheme(name, scheme, fits):
    assert Interface(name, "nist", "").is_for(scheme) == fits


@needs_sshd
def test_a_static_library_runs_on_a_board(tmp_path):
    path = fetched(libraries.libntruprime).with_suffix(".a")
    with sshd(tmp_path / "server") as server:
        (tmp_path / "hosts").mkdir()
        host = f'host = "board"\nssh_config = "{server.config}"\n'
        (tmp_path / "hosts" / "board.toml").write_text(host)
        selected = (*selecting("sntrup761", path), "-p", "board")
        done = kemrig("test", *selected, "--check=known-answers", cwd=tmp_path)
        rows = speed_rows(*selected, "-i", 3, cwd=tmp_path)
    assert "1 passed, 0 failed, 0 skipped" in done.stdout
    assert [row["origin"] for row in rows] == ["measured"] * 3


@needs("cc")
@needs_sshd
def test_a_board_that_builds_loads_its_own_copy_of_a_shared_library(tmp_path):
    original = tmp_path / "only here"
    original.mkdir()
    more = f"""
    int dladdr(void *, void *);
    void abort(void);
    __attribute__((constructor)) static void refuse_the_original(void)
    {{
        const char *found[4];
        if (!dladdr(refuse_the_original, found) || strstr(found[0], "{original.name}"))
            abort();
    }}"""
    path = toy(original / "libtoy.so", "crypto_kem", more=more)
    with sshd(tmp_path / "server") as server:
        (tmp_path / "hosts").mkdir()
        host = f'host = "board"\nssh_config = "{server.config}"\n'
        (tmp_path / "hosts" / "board.toml").write_text(host)
        command = ("test", *selecting("ml-kem-512", path), "-p", "board", "--check=registers")
        assert "--build-on-board" in kemrig(*command, cwd=tmp_path, status=2).stderr
        assert "1 passed" in kemrig(*command, "--build-on-board", cwd=tmp_path).stdout
