"""Exports build alone, without a warning, and link beside each other."""

import functools
import json
import re
import shutil
import subprocess

import pytest
from support import ROOT, kemrig, mutated, needs, needs_avx2, needs_avx512, write_variant

pytestmark = [
    needs("gcc", "aarch64-linux-gnu-gcc", "qemu-aarch64"),
    pytest.mark.xdist_group("export"),  # one worker makes each export, once
]

STRICT = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
ONE_OF_EACH_FAMILY = ["ntrulpr653", "ml-kem-768", "saber", "ntruhps2048509"]
BARE = ROOT / "tests/drivers/bare"
CROSS = ["aarch64-linux-gnu-gcc", "-static"]
BATCH = r"""
#include <string.h>
#define KEM_PREFIXED_ONLY
#include "fast/api.h"
#include "plain/api.h"

static uint64_t state = 1, requests_left = -1;
int randombytes(uint8_t *out, size_t length)
{
    while (length--)
        *out++ = (uint8_t)((state = state * 6364136223846793005u + 1) >> 56);
    return requests_left-- == 0;
}

int main(void)
{
    static uint8_t pk[32][1158], sk[32][1763], ct[1039], sent[32], received[32], zero[sizeof sk];
    for (size_t count = 0; count <= 32; count += count < 2 ? 1 : 30) {
        if (fast_crypto_kem_keypair_batch(pk[0], sk[0], count))
            return 1;
        for (size_t i = 0; i < count; i++) { /* the other implementation accepts every key */
            if (plain_crypto_kem_enc(ct, sent, pk[i]) || plain_crypto_kem_dec(received, ct, sk[i]))
                return 2;
            if (memcmp(sent, received, 32) || (i && !memcmp(pk[i], pk[i - 1], 1158)))
                return 3;
        }
    }
    requests_left = 70; /* when some keys are finished */
    return fast_crypto_kem_keypair_batch(pk[0], sk[0], 32) && !memcmp(sk, zero, sizeof sk) ? 0 : 4;
}
"""


def run(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, text=True)


def example_of(directory):
    return re.search(r"```c\n(.*?)```", (directory / "README.md").read_text(), re.S)[1]


def self_test(directory):
    """By the README's own command, and without a warning."""
    command = re.search(r"```sh\n(.*?)```", (directory / "README.md").read_text(), re.S)[1]
    command = command.replace("cc ", f"gcc {' '.join(STRICT)} ", 1)
    done = subprocess.run(command, shell=True, cwd=directory, capture_output=True, text=True)
    assert not done.stderr
    return done.returncode, done.stdout


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    @functools.cache
    def directory_of(*arguments):
        directory = tmp_path_factory.mktemp("exports") / "my export"
        kemrig("export", *arguments, directory)
        return directory

    return directory_of


@pytest.mark.parametrize("options", [[], ["--single-file", "--system-randombytes"]], ids=str)
@pytest.mark.parametrize("scheme", ONE_OF_EACH_FAMILY)
def test_the_readmes_example_runs(tmp_path, exported, scheme, options):
    out = exported(scheme, "ref", *options)
    assert "MIT License" in (out / "LICENSE").read_text()
    assert all(path.is_file() for path in out.iterdir())
    sources = sorted(out.glob("*.c"))
    assert (len(sources) == 1) == ("--single-file" in options)
    (tmp_path / "example.c").write_text(example_of(out))
    run("gcc", *STRICT, "-O1", f"-I{out}", "example.c", *sources, cwd=tmp_path)
    assert run("./a.out", cwd=tmp_path) == "the secrets agree\n"


def test_the_self_test_runs_over_the_systems_randombytes(tmp_path, exported):
    out = exported("ntrulpr653", "ref", "--single-file", "--system-randombytes")
    assert self_test(shutil.copytree(out, tmp_path / "out")) == (
        0,
        "ntrulpr653: self-test passed\n",
    )


@pytest.mark.parametrize(
    ("status", "step", "fault"),
    [
        (
            1,
            "keypair",
            "keypair(a, b) (real(keypair)(a, b), (b)[sizeof(b) - 1]++, 0)",
        ),
        (2, "enc", "enc(a, b, c) (real(enc)(a, b, c), (b)[31]++, 0)"),
        (3, "dec", "dec(a, b, c) (real(dec)(a, b, c), (a)[0]++, 0)"),
        (4, "rejection", "dec(a, b, c) real(dec)(a, known_ct, c)"),
    ],
    ids=["keypair", "enc", "dec", "rejection"],
)
def test_the_self_test_names_a_faulty_step(tmp_path, exported, status, step, fault):
    out = shutil.copytree(exported("saber", "ref"), tmp_path / "out")
    with (out / "api.h").open("a") as header:
        header.write("#define real(name) saber_ref_crypto_kem_##name\n")
        header.write(f"#undef crypto_kem_{fault.partition('(')[0]}\n#define crypto_kem_{fault}\n")
    assert self_test(out) == (status, f"saber: self-test FAILED in {step}\n")


@pytest.mark.parametrize(("name", "reason"), [("mine", "pk byte"), ("ref", "its known answers")])
def test_wrong_code_cannot_vouch_for_itself(tmp_path, name, reason):
    # The two sides of an exchange share this fault, so they still agree.
    codec = mutated("families/saber/ref/codec.c", "bytes, N, MU);", "bytes, N, MU);\nf->c[0] = 0;")
    codec = codec.replace('"../', '"')
    write_variant(tmp_path, name, "CODEC := ./codec.c", {"codec.c": codec}, scheme="saber")
    refusal = kemrig("export", "saber", name, "out", cwd=tmp_path, status=1).stderr
    assert f"saber/{name} is wrong" in refusal
    assert reason in refusal
    assert not (tmp_path / "out").exists()


@needs("git")
@pytest.mark.parametrize("options", [(), ("--single-file",)])
def test_headers_are_those_that_the_compiler_finds(tmp_path, options):
    includes = """
    #define TABLE "tables/named.h"
    #include TABLE
    #include <angled.h>
    /* Not this:
    #include "unwanted.h"
    */
    _Static_assert(NAMED + ANGLED == 3, "");
    """
    files = {
        "codec.c": includes
        + (ROOT / "families/saber/ref/codec.c").read_text().replace('"../', '"'),
        "angled.h": '#include "tables/named.h"\nenum { ANGLED = 2 };\n',
        "unwanted.h": "/* A comment. */\n#error unwanted\n",
    }
    settings = "CODEC := ./codec.c\nINCLUDES += $(VARIANT_DIR)"
    variant = write_variant(tmp_path, "mine", settings, files, scheme="saber")
    (variant / "tables").mkdir()
    (variant / "tables/named.h").write_text("#pragma once\nenum { NAMED = 1 };\n")
    kemrig("export", "saber", "mine", "out", *options, cwd=tmp_path)
    sources = sorted(tmp_path.glob("out/*.c"))
    subprocess.run(["gcc", "-Werror", "-fsyntax-only", *sources], check=True)
    assert not (tmp_path / "out/unwanted.h").exists()


def test_the_readme_gives_the_workspaces_commit_and_the_harnesss_stack_figures(tmp_path):
    def readme():
        kemrig("export", "saber", "mine", tmp_path / "out", cwd=workspace)
        return (tmp_path / "out/README.md").read_text()

    workspace = tmp_path / "workspace"
    variant = write_variant(workspace, "mine", scheme="saber")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        run(*git, *command, cwd=workspace)
    commit = run("git", "rev-parse", "HEAD", cwd=workspace).strip()
    assert f"workspace at commit `{commit}`.\n" in readme()
    (variant / "notes.txt").write_text("not committed")
    text = readme()
    assert f"workspace at commit `{commit}`, with uncommitted changes" in text
    assert "no independent security audit" in text

    only_stack = ["--nospeed", "--nohashing", "--nosize", "--output", "run.json"]
    kemrig("bench", "saber", "--variant", "mine", "-p", "emu-a72", *only_stack, cwd=workspace)
    (measurement,) = json.loads((workspace / "run.json").read_text())["measurements"]
    stated = re.findall(r"^\| `crypto_kem_(\w+)` \| (\d+) \|$", text, re.M)
    assert {name: int(depth) for name, depth in stated} == measurement["stack"]


def build_bare(directory, processor, cwd):
    command = ["clang-19", f"--target={processor}-linux-gnu", "-O3", *STRICT, "-ffreestanding"]
    command += ["-nostdlibinc", f"-I{BARE}", "-nostdlib", "-static", "-fno-pic", "-fuse-ld=lld"]
    command += [BARE / "start.c", *directory.glob("*.c"), "-x", "c", directory / "selftest.inc"]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@needs("clang-19", "ld.lld-19", "qemu-aarch64_be", "qemu-mips")
@pytest.mark.parametrize("processor", ["aarch64_be", "mips"])  # mips: 32-bit, and aligned access
@pytest.mark.parametrize("scheme", ONE_OF_EACH_FAMILY)
def test_ref_is_right_on_big_endian_processors(tmp_path, exported, scheme, processor):
    built = build_bare(exported(scheme, "ref"), processor, tmp_path)
    assert built.returncode == 0, built.stderr
    run(f"qemu-{processor}", "a.out", cwd=tmp_path)


@needs("clang-19")
def test_neon_refuses_big_endian_processors(tmp_path, exported):
    out = exported("kyber768", "neon", "--single-file")
    assert "this variant is for little-endian" in build_bare(out, "aarch64_be", tmp_path).stderr


@needs_avx2
@needs("gcc-12", "objdump")
@pytest.mark.parametrize("scheme", ["sntrup761", "ntrulpr761", "ntruhrss701"])
def test_avx2_is_quiet_at_o3_and_uses_each_extension_that_it_asks_for(tmp_path, exported, scheme):
    out = exported(scheme, "avx2", "--single-file")
    flags = set(re.findall(r"(?<= )-m\w+", (out / "README.md").read_text()))
    sources = [*out.glob("*.c"), "-x", "c", out / "selftest.inc"]
    run("gcc-12", *STRICT, "-O3", *flags, *sources, cwd=tmp_path)
    run("./a.out", cwd=tmp_path)
    code = run("objdump", "-d", "a.out", cwd=tmp_path)
    signs = {"avx2": "%ymm", "aes": "aesenc", "pclmul": "pclmul", "bmi": "andn ", "bmi2": "rorx "}
    assert flags <= {f"-m{name}" for name, sign in signs.items() if sign in code}


@pytest.mark.parametrize(
    "variant",
    [
        *(pytest.param(f"{s} avx2", marks=needs_avx2) for s in ("sntrup761", "ntruhps2048509")),
        pytest.param("ml-kem-512 avx2", marks=needs_avx2),
        pytest.param("ml-kem-512 avx512", marks=needs_avx512),
        *("saber neon-toom-cook", "ntruhrss701 neon-toom-cook", "kyber768 neon"),
    ],
)
def test_vector_code_joins_into_one_file_under_the_readmes_flags(tmp_path, exported, variant):
    out = exported(*variant.split(), "--single-file")
    flags = re.findall(r"(?<=[` ])-m\w+", (out / "README.md").read_text())
    compiler = ["gcc", *flags] if "avx" in variant else CROSS
    run(*compiler, *STRICT, "-Og", "-c", *out.glob("*.c"), cwd=tmp_path)


def test_two_exports_link_together_and_batch_keys_are_ordinary_keys(tmp_path):
    kemrig(
        "export",
        "sntrup761",
        "neon-truncated-rader",
        tmp_path / "fast",
        "--prefix=fast",
        "--single-file",
    )
    kemrig("export", "sntrup761", "ref", tmp_path / "plain", "--prefix=plain")
    run(*CROSS, *STRICT, "-O3", "-c", *tmp_path.glob("*/*.c"), cwd=tmp_path)

    for prefix, objects in (
        ("fast_", ["fast.o"]),
        ("plain_", {p.name for p in tmp_path.glob("*.o")} - {"fast.o"}),
    ):
        table = [
            line.split()[-2:]
            for line in run("nm", "-g", *objects, cwd=tmp_path).splitlines()
            if " " in line
        ]
        defined = {name for kind, name in table if kind != "U"}
        assert all(name.startswith(prefix) for name in defined)
        assert f"{prefix}rq_mul_small" in defined
        wanted = {name for kind, name in table if kind == "U"} - defined
        assert {name for name in wanted if not re.match("mem|_", name)} == {"randombytes"}

    (tmp_path / "main.c").write_text(BATCH)
    run(*CROSS, *STRICT, "main.c", *tmp_path.glob("*.o"), cwd=tmp_path)
    run("qemu-aarch64", "a.out", cwd=tmp_path)


def test_an_export_replaces_only_an_export(tmp_path):
    kemrig("export", "ntrulpr653", "ref", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    kemrig("export", "sntrup653", "ref", tmp_path)
    assert not (tmp_path / "ntrulpr.c").exists()
    assert (tmp_path / "notes.txt").read_text() == "mine"

    (tmp_path / "sntrup.c").write_text("edited")
    assert "sntrup.c" in kemrig("export", "sntrup653", "ref", tmp_path, status=2).stderr
    assert (tmp_path / "sntrup.c").read_text() == "edited"
    assert (tmp_path / "api.h").exists()
