"""Exports build alone, without a warning, and link beside each other."""

import re
import subprocess

import pytest
from support import kemrig, needs, needs_avx2

pytestmark = needs("gcc", "aarch64-linux-gnu-gcc", "qemu-aarch64")

STRICT = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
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


@pytest.mark.parametrize("options", [[], ["--single-file", "--system-randombytes"]], ids=str)
@pytest.mark.parametrize("scheme", ["ntrulpr653", "ml-kem-768", "saber", "ntruhps2048509"])
def test_the_readmes_example_runs(tmp_path, scheme, options):
    out = tmp_path / "my export"
    kemrig("export", scheme, "ref", out, *options)
    assert "MIT License" in (out / "LICENSE").read_text()
    assert all(path.is_file() for path in out.iterdir())
    sources = sorted(out.glob("*.c"))
    assert (len(sources) == 1) == ("--single-file" in options)
    (tmp_path / "example.c").write_text(example_of(out))
    run("gcc", *STRICT, "-O1", f"-I{out}", "example.c", *sources, cwd=tmp_path)
    assert run("./a.out", cwd=tmp_path) == "the secrets agree\n"


@pytest.mark.parametrize(
    "variant",
    [
        *(pytest.param(f"{s} avx2", marks=needs_avx2) for s in ("sntrup761", "ntruhps2048509")),
        *("saber neon-toom-cook", "ntruhrss701 neon-toom-cook", "kyber768 neon"),
    ],
)
def test_vector_code_joins_into_one_file_under_the_readmes_flags(tmp_path, variant):
    kemrig("export", *variant.split(), tmp_path, "--single-file")
    flags = re.findall(r"(?<=[` ])-m\w+", (tmp_path / "README.md").read_text())
    compiler = ["gcc", *flags] if "avx2" in variant else CROSS
    run(*compiler, *STRICT, "-Og", "-c", *tmp_path.glob("*.c"), cwd=tmp_path)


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
