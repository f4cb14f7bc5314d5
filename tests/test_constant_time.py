"""The `constant-time` check and the note on lines that never ran, as a user meets them."""

import re
import shutil
from platform import machine

import pytest
import toy_kem
from in_process import kemrig
from support import ROOT, needs

from kemrig.checks.lines import summary


def plant(workspace, probe, level="O2"):
    directory = workspace / "crypto_kem" / "toy" / "ref"
    directory.mkdir(parents=True)
    for name in ("api.h", "leaks.c"):
        shutil.copy(ROOT / "tests" / "faults" / name, directory)
    (directory / "Makefile").write_text(
        "SOURCES = $(VARIANT_DIR)/leaks.c\nINCLUDES += $(VARIANT_DIR)\n"
        f"DEFINES_leaks.c := -DPROBE={probe} -{level}\ninclude $(KEMRIG)/mk/variant.mk\n"
    )


def judge(workspace, platform, status, *options):
    arguments = ("test", "toy", "-p", platform, "--check", "constant-time")
    return kemrig(*arguments, *options, cwd=workspace, status=status).stdout


@pytest.mark.parametrize(
    "platform",
    [
        "emu-a72",
        "emu-m4",
        pytest.param("qemu-aarch64-crypto", marks=needs("qemu-aarch64")),
        pytest.param("mps2-an386", marks=needs("qemu-system-arm")),
    ],
)
def test_a_branch_on_one_rare_value_is_found_with_its_callers(tmp_path, platform):
    plant(tmp_path, "rarely_branches", "O0")
    chain = r"in rarely_branches at leaks\.c:\d+\s+called from crypto_kem_dec at leaks\.c:\d+"
    assert re.search(f"a branch depends on a secret, {chain}", judge(tmp_path, platform, 1))


def sampling(keypair):
    """The toy KEM, whose enc branches on the public key. It declassifies nothing."""
    sampler = """static volatile int taken;
__attribute__((noinline)) static void sample(const unsigned char *seed)
{
    if (seed[7] < 200)
        taken = 1;
}
static void mask"""
    text = toy_kem.KEM.replace("static void mask", sampler)
    text = text.replace("digest(pk, sk);\n    return", f"digest(pk, sk); {keypair} return")
    text = text.replace("mask(ct, message, pk);", "mask(ct, message, pk); sample(pk);")
    return toy_kem.plain(**{"kem.c": text, "config.mk": "SCHEME_TRAITS := samples-by-rejection\n"})


@pytest.mark.parametrize(
    "cell",
    [
        "-p emu-m4 --check constant-time",
        pytest.param("-p native --check memcheck", marks=needs("gcc", "valgrind")),
    ],
)
@pytest.mark.parametrize(
    ("keypair", "status", "wanted"),
    [
        ("sample(pk);", 0, "depends on that seed: in sample\n"),
        ("sample(pk); if (sk[3] == 77) taken = 2;", 1, "a secret, in crypto_kem_keypair"),
        ("if (pk[7] < 200) taken = 1;", 0, "keypair is not held to constant time"),
    ],
    ids=["sampler", "leak", "another-sampler"],
)
def test_a_public_seed_excuses_only_its_sampler(tmp_path, cell, keypair, status, wanted):
    toy_kem.write(tmp_path / "crypto_kem" / "toy" / "ref", sampling(keypair))
    done = kemrig("test", "toy", *cell.split(), cwd=tmp_path, status=status)
    assert wanted in done.stdout


@needs("gcc")
@pytest.mark.skipif(machine() != "x86_64", reason="the check is for x86-64")
@pytest.mark.parametrize(("more", "status"), [("", 0), ("taken = sk[3] / (sk[4] | 1);", 1)])
def test_a_public_seed_excuses_only_its_sampler_s_divisions(tmp_path, more, status):
    files = sampling(f"sample(pk); {more}")
    files["kem.c"] = files["kem.c"].replace("taken = 1;", "taken = seed[8] / (seed[9] | 1);")
    toy_kem.write(tmp_path / "crypto_kem" / "toy" / "ref", files)
    arguments = ("test", "toy", "-p", "native", "--check", "divisions")
    output = kemrig(*arguments, cwd=tmp_path, status=status).stdout
    assert ("a secret, in crypto_kem_keypair" if status else "passed: divisions") in output


@needs("arm-none-eabi-gcc")
def test_a_division_on_the_m4(tmp_path):
    plant(tmp_path, "divides", "Os")
    report = judge(tmp_path, "emu-m4", 1, "--cc", "gcc")
    assert "the operand of a division depends on a secret, in divides" in report


def test_a_safe_twin_passes_on_the_m4(tmp_path):
    plant(tmp_path, "multiplies", "Oz")
    assert "1 passed, 0 failed, 0 skipped" in judge(tmp_path, "emu-m4", 0)


@pytest.mark.parametrize("platform", ["emu-a72", "emu-m4"])
def test_the_line_that_never_ran_is_named(tmp_path, platform):
    plant(tmp_path, "rarely_branches", "O0")
    source = (ROOT / "tests" / "faults" / "leaks.c").read_text().splitlines()
    line = 2 + source.index("    if (word == 0x07614591)")
    done = kemrig("test", "toy", "-p", platform, cwd=tmp_path, status=1)
    assert re.search(rf"1 of \d+ compiled lines never ran: leaks\.c:{line}\n", done.stdout)


def test_lines_are_joined_across_those_without_code():
    ran = {"b.c": {1: False}, "a.c": {3: False, 7: False, 8: True, 9: False}}
    assert summary(ran, None) == "4 of 5 compiled lines never ran: a.c:3-7, a.c:9, b.c:1"
    assert summary(ran, 1).endswith(": a.c:3-7 and 2 more ranges, which --deep lists")
