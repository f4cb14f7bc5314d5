"""What a run of `kemrig test` claims in the end: doubts, waivers and stopping early."""

import os
import platform
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
import toy_kem
from support import kemrig, needs
from test_mutants import plant_probe

import kemrig as api
from kemrig.checks.verdicts import UNJUDGED_TIMING

pytestmark = needs("gcc")
on_x86_linux = pytest.mark.skipif(
    (platform.machine(), platform.system()) != ("x86_64", "Linux"), reason="needs x86-64 Linux"
)

NATIVE = ("toy", "-p", "native", "-o", "O2")
BYTES = ("--check", "round-trip", "--check", "reference")
BROKEN = toy_kem.plain(**{"kem.c": toy_kem.KEM.replace("digest(pk, sk);", "digest(pk, pk);", 1)})
REASON = "it's $(shell touch made) <b> & `so`"


def write(workspace, name, files):
    return toy_kem.write(workspace / "crypto_kem" / "toy" / name, files)


def last_line(done):
    return done.stdout.splitlines()[-1]


def test_a_reference_and_its_copy_confirm_nothing(tmp_path):
    for name in ("ref", "copy"):
        write(tmp_path, name, toy_kem.plain())
    asked = ("--check", "round-trip", "--check", "reference", "--junit", "out.xml")
    done = kemrig("test", *NATIVE, "-o", "O1", *asked, cwd=tmp_path, status=1)
    assert "skipped reference: this variant is the reference" in done.stdout
    assert "skipped reference: it has the same sources" in done.stdout
    assert done.stdout.count("UNCONFIRMED toy/") == 4 and "PASS" not in done.stdout
    assert (tmp_path / "out.xml").read_text().count('message="UNCONFIRMED') == 4


def test_a_default_run_of_a_lone_variant_ends_unconfirmed(tmp_path):
    write(tmp_path, "ref", toy_kem.plain())
    done = kemrig("test", *NATIVE, "--waive", "rejection=a toy", cwd=tmp_path)
    assert "UNCONFIRMED: no outside answer" in last_line(done)


@pytest.fixture(scope="module")
def without_valgrind(tmp_path_factory):
    """An environment with every other program."""
    folder = tmp_path_factory.mktemp("programs")
    found = {p.name: p for name in reversed(os.get_exec_path()) for p in Path(name).glob("*")}
    for name, program in found.items():
        if not name.startswith("valgrind"):
            (folder / name).symlink_to(program)
    return {"PATH": str(folder)}


@on_x86_linux
def test_code_whose_timing_nothing_judged_ends_unconfirmed(tmp_path, without_valgrind):
    """Stepping cannot follow a thread."""
    threaded = """#include <pthread.h>
        static void *idle(void *nothing) { return nothing; }"""
    body = """pthread_t thread;
        pthread_create(&thread, 0, idle, 0);
        pthread_join(thread, 0);
        shake128(out, 32, in, 32);"""
    write(tmp_path, "ref", toy_kem.plain())
    digest = f"{threaded}\n{toy_kem.digest_by('fips202.h', body)}"
    write(tmp_path, "threads", toy_kem.plain(**{"digest.c": digest}))
    checks = ("--check", "reference", "--check", "constant-time")
    done = kemrig("test", *NATIVE, *checks, cwd=tmp_path, env=without_valgrind)
    assert "PASS toy/ref" in done.stdout and "UNCONFIRMED toy/threads" in done.stdout
    assert last_line(done) == f"UNCONFIRMED: {UNJUDGED_TIMING} of toy/threads"


@on_x86_linux
def test_a_default_run_finds_an_early_return_without_valgrind(tmp_path, without_valgrind):
    plant_probe(tmp_path, "returns_midway", "O2")
    done = kemrig("test", *NATIVE, cwd=tmp_path, env=without_valgrind, status=1)
    assert "FAILED constant-time: a branch depends on a secret, in differs_early" in done.stdout
    assert re.search("skipped memcheck: .*valgrind", done.stdout)


def test_a_second_implementation_confirms_both(tmp_path):
    write(tmp_path, "ref", toy_kem.plain())
    write(tmp_path, "other", toy_kem.PQCLEAN)
    done = kemrig("test", *NATIVE, *BYTES, cwd=tmp_path)
    assert "UNCONFIRMED" not in done.stdout and last_line(done).startswith("PASS")


def test_a_waived_failure_is_shown_with_its_reason(tmp_path):
    write(tmp_path, "ref", BROKEN | {"config.mk": f"WAIVE_round-trip = {REASON}\r\n"})
    done = kemrig("test", *NATIVE, "--check", "round-trip", "--junit", "out.xml", cwd=tmp_path)
    assert f"  WAIVED round-trip: {REASON}\n" in done.stdout
    assert last_line(done) == "WAIVED: round-trip failed"
    skipped = ElementTree.parse(tmp_path / "out.xml").find(".//skipped")
    assert skipped.get("message") == f"WAIVED: {REASON}"


def test_the_api_waives_too(tmp_path, monkeypatch):
    write(tmp_path, "ref", BROKEN)
    monkeypatch.chdir(tmp_path)
    frame = api.test("toy", platforms="native", checks="round-trip", waive={"round-trip": REASON})
    assert frame[["status", "headline", "waiver"]].values.tolist() == [["waived", "waived", REASON]]


def test_a_needless_waiver_is_reported(tmp_path):
    write(tmp_path, "ref", toy_kem.plain())
    done = kemrig("test", *NATIVE, "--check=round-trip", "--waive=round-trip=old", cwd=tmp_path)
    assert "the waiver of round-trip is no longer needed here: old" in done.stdout


@pytest.mark.parametrize("waiver", ["memory", "memory= ", "memroy=why", "build=why"])
def test_a_bad_waiver_is_refused(tmp_path, waiver):
    kemrig("test", "ml-kem-512", "--waive", waiver, cwd=tmp_path, status=2)


def test_a_bad_waiver_in_a_file_is_refused(tmp_path):
    write(tmp_path, "ref", toy_kem.plain() | {"config.mk": "WAIVE_memory =\n"})
    assert "gives no reason" in kemrig("test", *NATIVE, cwd=tmp_path, status=2).stderr


def test_fail_fast_stops_at_the_first_failure(tmp_path):
    write(tmp_path, "ref", BROKEN)
    done = kemrig("test", *NATIVE, "--fail-fast", cwd=tmp_path, status=1)
    assert "0 passed, 1 failed, 0 skipped\nFAIL" in done.stdout


@needs("clang-19")
def test_sanitize_finds_an_overflow_that_gcc_narrows_away(tmp_path):
    overflow = (
        "volatile unsigned short a = 65535; volatile unsigned short b = a * a; (void)b;"
        "shake128(out, 32, in, 32);"
    )
    write(tmp_path, "ref", toy_kem.plain(**{"digest.c": toy_kem.digest_by("fips202.h", overflow)}))
    done = kemrig("test", *NATIVE, "--check", "round-trip", "--sanitize", cwd=tmp_path, status=1)
    (replay,) = (line for line in done.stdout.splitlines() if "replay: " in line)
    assert "--cc clang" in replay
    assert "FAILED round-trip" in kemrig(*shlex.split(replay)[2:], cwd=tmp_path, status=1).stdout
