"""Other people's layouts, each around a toy KEM whose `ref` is the oracle."""

import ctypes
import hashlib
import itertools
import json
import subprocess

import pytest
import toy_kem
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from sshd import needs_sshd, sshd
from support import ROOT, kemrig, needs, speed_rows
from toy_kem import digest_by, plain, write

from kemrig.core.workspace import Workspace
from kemrig.measuring.assembly import is_portable
from kemrig.plan.planning import planned
from kemrig.plan.selection import Selection
from kemrig.variants.catalog import Catalog
from tools.layout import common_path, find

AGREES = ("--check", "round-trip", "--check", "reference")
LAYOUTS = ("PQCLEAN", "PQAX", "CRYSTALS", "SUPERCOP", "ARTIFACT", "OWN_RANDOMBYTES")


@pytest.fixture
def workspace(tmp_path):
    write(tmp_path / "my wörk" / "crypto_kem" / "toy" / "ref", plain())
    return tmp_path / "my wörk"


def outside(workspace, files, name="theirs"):
    """The directory, and the arguments that select it."""
    directory = write(workspace.parent / "a 'repo' $HOME #1" / "toy" / name, files)
    return directory, ("--impl", f"toy={directory}", "--variant", name)


def listing(directory):
    return {path: path.lstat().st_mtime_ns for path in directory.rglob("*")}


def described(workspace, scheme, files):
    write(workspace / "crypto_kem" / scheme / "theirs", files)
    catalog = Catalog(Workspace(workspace))
    return catalog.describe(catalog.find(scheme, "theirs"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_agrees_with_the_reference_and_is_not_written_to(workspace, layout):
    directory, selected = outside(workspace, getattr(toy_kem, layout), "schön $(x) \"#1'")
    before = listing(directory.parents[1])
    done = kemrig("test", *selected, "-p", "emu-a72", *AGREES, cwd=workspace)
    assert "2 passed, 0 failed" in done.stdout
    assert listing(directory.parents[1]) == before


@needs("gcc", "aarch64-linux-gnu-gcc")
@pytest.mark.parametrize("platform", ["native", "emu-a72"])
def test_gcc_builds_an_artifact_too(workspace, platform):
    _, selected = outside(workspace, toy_kem.ARTIFACT)
    kemrig("test", *selected, "-p", platform, "--cc", "gcc", *AGREES, cwd=workspace)


def test_pqm4_code_with_links_runs_on_the_m4_alone(workspace):
    scheme = workspace / "crypto_kem" / "toy"
    directory = write(scheme / "m4f", toy_kem.PQM4)
    for name in ("api.h", "kem.c"):
        (directory / name).unlink()
        (directory / name).symlink_to(f"../ref/{name}")
    kemrig("test", "toy", "--variant", "m4f", "-p", "emu-m4", *AGREES, cwd=workspace)
    done = kemrig("test", "toy", "--variant", "m4f", "-p", "emu-a72", cwd=workspace, status=2)
    assert "cortex-m4 code" in done.stderr


def test_a_change_to_a_shared_file_rebuilds_and_is_caught(workspace):
    directory, selected = outside(workspace, toy_kem.ARTIFACT)
    kemrig("test", *selected, *AGREES, cwd=workspace)
    shared = directory / "../../hash/xof.c"
    shared.write_text(shared.read_text().replace("shake128", "shake256"))
    done = kemrig("test", *selected, *AGREES, cwd=workspace, status=1)
    assert "FAILED reference" in done.stdout


def test_its_own_hash_has_a_share(workspace):
    own = """void shake_like(unsigned char *out, const unsigned char *in) {
        for (volatile int i = 0; i < 3200; i++) out[i % 32] = in[i % 32] ^ 1;\n}\n"""
    files = plain() | {"keccak.c": own, "digest.c": digest_by("", "shake_like(out, in);")}
    _, selected = outside(workspace, files)
    kemrig("bench", *selected, "-p", "emu-a72", "--output", "run.json", cwd=workspace)
    (measurement,) = json.loads((workspace / "run.json").read_text())["measurements"]
    assert measurement["shares"]["dec"]["sha3"] > 0.9


def test_an_export_comes_back_with_its_kernel_and_its_hashes(tmp_path):
    directory = tmp_path / "crypto_kem" / "ntrulpr761" / "exported"
    kemrig("export", "ntrulpr761", "ref", directory, cwd=tmp_path)
    selected = ("ntrulpr761", "--variant", "exported", "-p", "emu-a72")
    kemrig("test", *selected, "--check", "known-answers", "--check", "kernels", cwd=tmp_path)
    kemrig("bench", *selected, "--output", "run.json", cwd=tmp_path)
    (measurement,) = json.loads((tmp_path / "run.json").read_text())["measurements"]
    assert measurement["shares"]["enc"].keys() >= {"sha2", "aes"}


def test_one_line_declares_a_kernel_which_is_timed_and_checked(tmp_path):
    unpack = """void Unpack(signed char *f, const unsigned char *s) {
        for (int i = 0; i < 761; i++) f[i] = (s[i / 4] >> 2 * (i % 4) & 3) % 3 - 1;\n}\n"""
    files = plain() | {"config.mk": "KERNELS := small_decode=Unpack\n", "unpack.c": unpack}
    files["api.h"] = files["api.h"].replace("PUBLICKEYBYTES 32", "PUBLICKEYBYTES 1158")
    files["api.h"] = (
        files["api.h"].replace("(2 * 16)", "1763").replace("TEXTBYTES 32", "TEXTBYTES 1039")
    )
    directory = write(tmp_path / "crypto_kem" / "sntrup761" / "theirs", files)
    selected = ("sntrup761", "--variant", "theirs", "-p", "emu-a72")
    rows = speed_rows(*selected, "--kernels", cwd=tmp_path)
    assert "small_decode" in {row["operation"] for row in rows}
    kemrig("test", *selected, "--check", "kernels", cwd=tmp_path)
    write(directory, {"unpack.c": unpack.replace("- 1", "- 2")})
    done = kemrig("test", *selected, "--check", "kernels", cwd=tmp_path, status=1)
    assert "FAILED kernels: small_decode" in done.stdout


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"sub/api.h": ""}, "has no api.h\n  did you mean"),
        (plain() | {"api.h": ""}, "does not define CRYPTO_PUBLICKEYBYTES"),
        ({"api.h": toy_kem.SIZES}, "has no source of a KEM"),
        (plain() | {"digest.c": '#include "ntt.h"\n'}, "the header ntt.h is missing"),
        (plain() | {"digest.c": ""}, "nothing defines digest"),
        (plain() | {"again.c": plain()["digest.c"]}, "digest is defined twice"),
        (plain() | {"config.mk": "not make\n"}, "theirs/config.mk"),
        (plain() | {"../META.yml": "- [\n"}, "META.yml is not in PQClean's form"),
    ],
)
def test_a_directory_that_cannot_be_built_says_what_is_missing(workspace, files, wanted):
    _, selected = outside(workspace, files)
    is_built = "digest" in wanted or "ntt.h" in wanted
    done = kemrig("test", *selected, *AGREES, cwd=workspace, status=1 if is_built else 2)
    assert wanted in done.stdout + done.stderr


def test_a_link_that_leads_nowhere_is_named_and_costs_only_its_own_variant(workspace):
    directory = write(workspace / "crypto_kem" / "toy" / "copied", plain())
    (directory / "ntt.S").symlink_to("../gone/ntt.S")
    done = kemrig("test", "toy", "--check", "round-trip", cwd=workspace, status=1)
    assert "ntt.S is a link to ../gone/ntt.S" in done.stdout + done.stderr
    assert "PASS toy/ref" in done.stdout


def test_config_mk_excludes_files_and_names_shared_directories(workspace):
    files = plain() | {"old/again.c": plain()["digest.c"], "../../../far/away/far.h": ""}
    files["kem.c"] += '#include "far.h"\n'
    files["config.mk"] = "EXCLUDE := old\nSHARED := ../../../far/away\n"
    _, selected = outside(workspace, files)
    kemrig("test", *selected, *AGREES, cwd=workspace)


def test_meta_yml_gives_a_known_answer(workspace):
    _, selected = outside(workspace, plain() | {"../META.yml": f"nistkat-sha256: {'a' * 64}\n"})
    done = kemrig("test", *selected, "--check", "known-answers", cwd=workspace, status=1)
    assert f"not {'a' * 64}" in done.stdout


X86 = "#include <immintrin.h>\nint fast(__m256i *x) { *x = _mm256_add_epi16(*x, *x); %s }\n"
NEON = "#include <arm_neon.h>\nvoid fast(uint8x16_t *x) { *x = %s(*x, *x); }\n"


def calling(code):
    """The toy, with a digest that calls the function `fast`."""
    digest = digest_by("fips202.h", "int fast(); fast(out); shake128(out, 32, in, 32);")
    return plain() | {"digest.c": digest, "fast.c": code}


@pytest.mark.parametrize(
    ("code", "arch", "features"),
    [
        (f"#ifdef __AVX2__\n{X86 % ''}#else\nvoid fast(void) {{ }}\n#endif\n", [], []),
        (X86 % "return _pext_u32(1, 2);", ["x86_64"], ["avx2", "bmi2"]),
        (X86 % "\n#ifdef __AVX512F__\n_mm512_setzero_si512();\n#endif\n", ["x86_64"], ["avx2"]),
        (NEON % "vaddq_u8" + "/* _mm256_add_epi16 */", ["aarch64"], []),
        (NEON % "vaeseq_u8", ["aarch64"], ["aes"]),
        (NEON % "vaddq_u8" + "not C", ["aarch64"], []),
        ('void fast(void) {\n#ifdef __aarch64__\n__asm__("mistyped");\n#endif\n}', [], []),
    ],
)
def test_the_compiler_tells_the_processor(tmp_path, code, arch, features):
    variant = described(tmp_path, "toy", calling(code))
    assert (variant.words("ARCH"), variant.words("NEEDS")) == (arch, features)


def test_a_row_is_portable_only_where_no_vector_code_was_chosen(workspace):
    code = f"#ifdef __aarch64__\n{NEON % 'vaddq_u8'}#else\nvoid fast(void) {{ }}\n#endif\n"
    write(workspace / "crypto_kem" / "toy" / "both", calling(code))
    selection = Selection(["toy"], variants=["both"], platforms=["emu-a72", "emu-m4"])
    with planned(Workspace(workspace), selection) as plan:
        found = {cell.platform.name: is_portable(cell) for cell in plan.cells}
    assert found == {"emu-a72": False, "emu-m4": True}


def test_a_processor_that_lacks_a_feature_skips(workspace):
    files = calling(NEON % "vaeseq_u8")
    _, selected = outside(workspace, files)
    done = kemrig("test", *selected, "-p", "emu-a72", cwd=workspace, status=2)
    assert "the processor lacks aes" in done.stderr


@pytest.mark.parametrize(("scheme", "k"), [("kyber512", 2), ("ml-kem-1024", 4)])
def test_the_scheme_chooses_kyber_k(tmp_path, scheme, k):
    files = plain() | {"params.c": "#ifndef KYBER_K\n#define KYBER_K 3\n#endif\n"}
    variant = described(tmp_path, scheme, files | {"Makefile": "CFLAGS = -DKYBER_K=3\n"})
    assert variant.words("DEFINES") == [f"-DKYBER_K={k}"]


@needs_sshd
@needs("gcc")
def test_a_board_that_builds_gets_the_shared_files(workspace, tmp_path):
    _, selected = outside(workspace, toy_kem.ARTIFACT)
    with sshd(tmp_path / "server") as server:
        host = f'host = "board"\nssh_config = "{server.config}"\n'
        write(workspace / "hosts", {"board.toml": host})
        kemrig("test", *selected, "-p", "board", "--build-on-board", *AGREES, cwd=workspace)


@pytest.fixture(scope="module")
def supercop(tmp_path_factory):
    """The functions of common/compat/supercop, made global."""
    directory = tmp_path_factory.mktemp("supercop")
    folder = ROOT / "common/compat/supercop"
    headers = [folder / f"crypto_{name}.h" for name in ("hash", "sort", "stream")]
    system = "".join(f"#include <{name}.h>\n" for name in ("stddef", "stdint", "string"))
    includes = "".join(
        f'#include "{path}"\n'
        for path in [*headers, folder / "libkeccak.h", "compat/supercop/crypto_int.h"]
    )
    (directory / "all.c").write_text(f"{system}#define static\n#define inline\n{includes}")
    ours = ["aes.c", "aes_stream.c", "sort.c", "sha256.c", "sha512.c", "sha512_blocks.c"]
    ours += ["fips202.c", "keccak.c", "keccak_state.c", "keccak_f1600.c"]
    command = ["gcc", "-O1", "-shared", "-fPIC", "-o", directory / "all.so"]
    command += [f"-I{folder}" for folder in common_path()]
    subprocess.run(
        [*command, directory / "all.c", *(find(common_path(), name) for name in ours)], check=True
    )
    return ctypes.CDLL(str(directory / "all.so"))


@needs("gcc")
@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("kind", ["int", "uint"])
def test_supercop_integer_helpers(supercop, kind, bits):
    integer = getattr(ctypes, f"c_{kind}{bits}")
    half = 1 << bits - 1
    values = [integer(x).value for x in (0, 1, 2, 77, -1, -2, half, half - 1, half + 1)]

    def call(name, *operands):
        function = supercop[f"crypto_{kind}{bits}_{name}"]
        function.restype = integer
        return function(*map(integer, operands))

    for x, y in itertools.product(values, repeat=2):
        facts = {"zero": x == 0, "nonzero": x != 0, "bottombit": x & 1, "topbit": x & half}
        facts |= {"negative": x < 0, "positive": x > 0} if kind == "int" else {}
        facts |= {"equal": x == y, "unequal": x != y, "smaller": x < y, "leq": x <= y}
        facts |= {"bitmod": x >> y % bits & 1}
        for name, holds in facts.items():
            assert call(f"{name}_01", x, y) == bool(holds), (name, x, y)
            assert call(f"{name}_mask", x, y) == integer(-bool(holds)).value, (name, x, y)
        assert (call("min", x, y), call("max", x, y)) == (min(x, y), max(x, y))


@needs("gcc")
def test_supercops_libkeccak(supercop):
    message, size = bytes(range(200)), ctypes.c_size_t
    state, out = ctypes.create_string_buffer(256), ctypes.create_string_buffer(300)
    assert not supercop.KeccakWidth1600_SpongeInitialize(state, 1344, 256)
    assert not supercop.KeccakWidth1600_SpongeAbsorb(state, message, size(200))
    assert not supercop.KeccakWidth1600_SpongeAbsorbLastFewBits(state, 0x1F)
    assert not supercop.KeccakWidth1600_SpongeSqueeze(state, out, size(300))
    assert out.raw == hashlib.shake_128(message).digest(300)
    assert supercop.KeccakWidth1600_SpongeAbsorb(state, message, size(1))
    assert not supercop.SHAKE256(out, size(300), message, size(200))
    assert out.raw == hashlib.shake_256(message).digest(300)


def test_supercop_primitives(supercop):
    key, nonce = bytes(range(32)), bytes(range(12)) + b"\xff\xff\xff\xfe"
    out = ctypes.create_string_buffer(100)
    supercop.crypto_stream_aes256ctr(out, ctypes.c_uint64(100), nonce, key)
    assert out.raw == Cipher(algorithms.AES(key), modes.CTR(nonce)).encryptor().update(bytes(100))
    for name, length in (("sha256", 32), ("sha512", 64)):
        supercop[f"crypto_hash_{name}"](out, key, ctypes.c_uint64(32))
        assert out.raw[:length] == hashlib.new(name, key).digest()
    words = (ctypes.c_int32 * 5)(3, -1, 2**31 - 1, -(2**31), 0)
    supercop.crypto_sort_int32(words, ctypes.c_int64(5))
    assert list(words) == [-(2**31), -1, 0, 3, 2**31 - 1]


@needs("gcc")
@pytest.mark.parametrize(("platform", "wanted"), [("emu-a72", "old.c"), ("native", "new.c")])
def test_the_runs_compiler_decides_which_shared_files_are_built(tmp_path, platform, wanted):
    """Though no --cc names it. Clang says that it is GCC 4."""
    files = {"../shared/both.h": "void old(void), new(void);\n"}
    files |= {f"../shared/{name}.c": f"void {name}(void) {{ }}\n" for name in ("old", "new")}
    body = "#if 5 <= __GNUC__\nnew();\n#else\nold();\n#endif"
    files |= plain() | {"digest.c": digest_by("../shared/both.h", body)}
    directory = write(tmp_path / "toy" / "theirs", files)
    selection = Selection(impls=[f"toy={directory}"], opts=["O0"], platforms=[platform])
    with planned(Workspace(tmp_path), selection) as plan:
        sources = plan.cells[0].variant.words("KEM_SOURCES")
    assert [source.rpartition("/")[2] for source in sources if "/shared/" in source] == [wanted]


def test_a_thread_local_variable_works_without_a_c_library(tmp_path):
    body = "static __thread volatile int length = 32;\nshake128(out, length, in, 32);"
    directory = write(tmp_path / "theirs", plain(**{"digest.c": digest_by("fips202.h", body)}))
    selected = ("--impl", f"toy={directory}", "-p", "emu-m4", "-o", "O1")
    assert "1 passed" in kemrig("test", *selected, "--check", "determinism", cwd=tmp_path).stdout


USES_NEWLIB = r"""
volatile double square = 1024;
assert(timingsafe_bcmp("ab", "ab", 2) == 0 && timingsafe_bcmp("ab", "a\xe2", 2) == 1);
assert(sqrt(square) == 32 && errno == 0);
fprintf(stderr, "%f", square);
shake128(out, 32, in, 32);"""


@needs("arm-none-eabi-gcc")
def test_code_may_use_newlibs_maths_and_streams(tmp_path):
    digest = digest_by("assert.h errno.h fips202.h math.h stdio.h string.h", USES_NEWLIB)
    directory = write(tmp_path / "theirs", plain(**{"digest.c": digest}))
    selected = ("--impl", f"toy={directory}", "-p", "emu-m4", "--cc", "gcc", "-o", "O1")
    assert "1 passed" in kemrig("test", *selected, "--check", "determinism", cwd=tmp_path).stdout
