"""What gets built is what the sources say now, whatever was built before."""

import os
import shutil
import subprocess

import pytest
from support import ROOT, kemrig, mutated, needs, speed_rows, write_variant

pytestmark = needs("gcc")

PAIR = "families/ntruprime/ref/rq_mul_pair.c"
MINE = ("ntrulpr653", "--variant", "mine")
CHECK = ("test", *MINE, "--check", "known-answers")


def rewrite_in_the_past(path, old, new):
    """An edit that leaves the size, the inode and the dates as they were."""
    before = path.stat()
    assert len(old) == len(new)
    with path.open("r+") as stream:
        text = stream.read().replace(old, new)
        stream.seek(0)
        stream.write(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def mine(tmp_path):
    """A variant that is right only while SECOND, from a header outside it, is f1."""
    source = '#include "../above.h"\n' + mutated(PAIR, "(h1, f1, g);", "(h1, SECOND, g); (void)f1;")
    directory = write_variant(tmp_path, "mine", "MUL_PAIR := ./pair.c", {"pair.c": source}, MINE[0])
    (directory.parent / "above.h").write_text("#ifndef SECOND\n#define SECOND f1\n#endif\n")
    kemrig(*CHECK, cwd=tmp_path)
    return directory


@pytest.mark.parametrize(
    ("file", "old", "new"), [("pair.c", "SECOND", "f0    "), ("../above.h", "f1", "f0")]
)
def test_an_edit_rebuilds_whatever_the_dates_say(tmp_path, mine, file, old, new):
    rewrite_in_the_past(mine / file, old, new)
    assert "FAILED known-answers" in kemrig(*CHECK, cwd=tmp_path, status=1).stdout


def test_a_flag_rebuilds(tmp_path, mine):
    with (mine / "Makefile").open("r+") as makefile:
        text = makefile.read()
        makefile.seek(0)
        makefile.write(f"DEFINES += -DSECOND=f0\n{text}")
    kemrig(*CHECK, cwd=tmp_path, status=1)


def test_the_environment_does_not_reach_the_build(tmp_path, mine):
    kemrig(*CHECK, cwd=tmp_path, env={"DEFINES": "-DSECOND=f0", "MUL": "nothing.c", "ARCH": "x"})


def test_a_compiler_that_changes_in_place_rebuilds(tmp_path, mine):
    compiler = tmp_path / "my cc"
    compiler.write_text('#!/bin/sh\nexec gcc -DSECOND=f1 "$@"\n')
    compiler.chmod(0o755)
    arguments = (*CHECK, "-p", "native", "--cc", compiler, "-o", "O0")
    kemrig(*arguments, cwd=tmp_path)
    rewrite_in_the_past(compiler, "f1", "f0")
    kemrig(*arguments, cwd=tmp_path, status=1)


def test_a_syntax_error_after_a_good_build_fails_with_the_compilers_message(tmp_path, mine):
    rewrite_in_the_past(mine / "pair.c", "(void)f1;", "(void)f1:")
    assert f"{mine}/pair.c:" in kemrig(*CHECK, cwd=tmp_path, status=1).stdout
    done = kemrig("speed", *MINE, "--variant", "ref", "-i", "1", cwd=tmp_path, status=1)
    assert "ref" in done.stdout
    assert "mine" not in done.stdout


@needs("aarch64-linux-gnu-gcc-12")
def test_two_compilers_give_two_rows():
    rows = speed_rows("ntrulpr653", "--variant=ref", "--cc=zig", "--cc=gcc-12", "-i1")
    medians = {row["compiler"]: row["median"] for row in rows if row["operation"] == "enc"}
    assert medians.keys() == {"zig", "gcc-12"}
    assert medians["zig"] != medians["gcc-12"]


@pytest.fixture
def clone(tmp_path):
    for name in ("common", "crypto_kem", "families", "mk"):
        shutil.copytree(ROOT / name, tmp_path / "a clone" / name)
    shutil.copy(ROOT / "Makefile", tmp_path / "a clone")
    return tmp_path / "a clone"


def make(directory, *arguments):
    return subprocess.run(
        ["make", "-s", "-C", directory, *arguments], capture_output=True, text=True
    )


def test_make_alone_builds_a_library_with_the_systems_randomness(clone):
    variant = clone / "crypto_kem/sntrup761/ref"
    library = variant / make(variant, "OPT=O1").stdout.strip()
    symbols = subprocess.check_output(["nm", library], text=True)
    assert " U getentropy" in symbols
    assert "drbg" not in symbols

    (clone / "main.c").write_text(
        "#include <stdio.h>\nint crypto_kem_keypair(unsigned char *, unsigned char *);\n"
        "int main(void) { static unsigned char pk[1158], sk[1763];\n"
        "return crypto_kem_keypair(pk, sk) || fwrite(pk, 1, sizeof pk, stdout) != sizeof pk; }\n"
    )
    subprocess.run(["gcc", "main.c", library, "-o", "main"], cwd=clone, check=True)
    assert subprocess.check_output([clone / "main"]) != subprocess.check_output([clone / "main"])

    rewrite_in_the_past(clone / "families/ntruprime/poly.h", "void rq_inv(", "void rq_inv)")
    assert make(variant, "OPT=O1").returncode != 0
    assert not library.exists()


@needs("aarch64-linux-gnu-gcc")
def test_make_alone_finds_the_cross_compiler(clone):
    variant = clone / "crypto_kem/ntrulpr761/neon-good-thomas"
    library = variant / make(variant, "OPT=O0").stdout.strip()
    assert "AArch64" in subprocess.check_output(["readelf", "-h", library], text=True)


def test_clean_keeps_results(clone):
    for name in ("build", "results"):
        (clone / name).mkdir()
        (clone / name / "run.json").write_text("{}")
    assert make(clone, "clean").returncode == 0
    assert [path.parent.name for path in clone.glob("*/run.json")] == ["results"]
