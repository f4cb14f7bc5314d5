"""A toy checkout in the layout of pqm4 and pqax, as a workspace and through --impl."""

import json
import os
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import toy_kem
from support import kemrig, needs
from toy_kem import digest_by, write

from kemrig.core.workspace import Workspace
from kemrig.emulator import running
from kemrig.variants.catalog import Catalog

ROUND_TRIP = ("--check", "round-trip", "-o", "O1")
SHAKE = "void shake128(unsigned char *out, size_t n, const unsigned char *in, size_t length)"
FIPS202 = f"""
#include "fips202.h"
{SHAKE}
{{
    for (size_t i = 0; i < n; i++)
        out[i] = stir(in[i % length]);
}}
"""
CALL = "shake128(out, 32, in, 32);"
THUMB = ".syntax unified\n.thumb\n.global {0}\n.type {0}, %function\n{0}:\n{1}\nbx lr\n"
SHARED = {
    "Makefile": "include mupq/mk/config.mk\n",
    "mupq/mk/host-crypto.mk": "HOST_SYMCRYPTO_SRC = mupq/common/fips202.c mupq/common/stir.c\n",
    "mupq/common/fips202.h": f"#include <stddef.h>\n#define THEIRS\nint stir(int);\n{SHAKE};\n",
    "mupq/common/fips202.c": FIPS202,
    "mupq/common/stir.c": "int stir(int x) { return 5 * x; }\n",
    "mupq/common/randombytes.h": '#error "the runner has its own"\n',
    "mupq/pqclean/common/compat.h": "",
}
PQM4 = SHARED | {
    "mk/config.mk": "CPPFLAGS += -DPQM4\n",
    "mk/crypto.mk": "SYMCRYPTO_SRC = \\\n\tmupq/common/fips202.c \\\n\tcommon/keccakf1600.S\n",
    "mk/stm32f4discovery.mk": "EXCLUDED_SCHEMES = \\\n\tmupq/crypto_kem/huge% \\\n"
    "\tmupq/pqclean/crypto_kem/huge%\ninclude absent.mk\n",
    "common/keccakf1600.S": THUMB.format("stir", "add r0, r0, r0, lsl #2"),
}
PQAX = SHARED | {
    "mk/cortexa.mk": "",
    "mk/crypto.mk": "SYMCRYPTO_SRC = mupq/common/fips202.c common/stir.S\n",
    "common/stir.S": ".global stir\nstir:\nadd w0, w0, w0, lsl #2\nret\n",
}


TABLES = {
    "xof.c": "void aes256_ctr_publicinputs(void);\nvoid xof(void) { aes256_ctr_publicinputs(); }"
}


def toy(condition="defined THEIRS"):
    """It compiles only if the condition holds."""
    body = f"#if !({condition})\n#error\n#endif\n{CALL}"
    return toy_kem.plain(**{"digest.c": digest_by("fips202.h", body), "not/built.c": "not C"})


@pytest.fixture
def pqm4(tmp_path):
    root = write(tmp_path / "my pqm4", PQM4)
    config = "elf/crypto_kem_toy_m4f_%.elf: CPPFLAGS += -DMINE=3\nelf/x_%.elf: CFLAGS += -DOTHER\n"
    tuned = toy("defined THEIRS && PQM4 && MUPQ && MINE == 3 && !OTHER") | {"config.mk": config}
    write(root / "crypto_kem/toy/m4f", tuned)
    write(
        root / "mupq/pqclean/crypto_kem/toy/clean",
        toy_kem.PQCLEAN | {"digest.c": toy()["digest.c"]},
    )
    return root


def test_all_three_directories_are_listed_and_nothing_is_hidden(pqm4):
    for home in (".", "mupq", "mupq/pqclean"):
        for name in ("ref", "opt"):
            write(pqm4 / home / "crypto_kem/saber" / name, toy())
    catalog = Catalog(Workspace(pqm4), [f"saber={pqm4}/mupq/crypto_kem/saber/ref"])
    names = {e.name for e in catalog.entries if e.scheme == "saber" and e.root == pqm4}
    assert names == {"pqm4-ref", "mupq-ref", "pqclean-ref", "opt", "mupq-opt", "pqclean-opt"}
    assert catalog.is_built_in(catalog.reference("saber"))
    assert [entry.name for entry in catalog.given] == ["mupq-ref"]


def test_it_is_built_as_its_make_would_and_agrees_with_its_host_build(pqm4):
    before = set(pqm4.rglob("*"))
    done = kemrig("test", "-p", "emu-m4", *ROUND_TRIP, "--check", "reference", cwd=pqm4)
    assert "PASS toy/m4f" in done.stdout
    assert "toy/clean" in done.stdout
    assert "sntrup761" not in done.stdout
    assert set(pqm4.rglob("*")) == before


def test_its_assembly_hashes_are_the_ones_that_run(pqm4):
    write(pqm4, {"common/keccakf1600.S": THUMB.format("stir", "add r0, r0, r0, lsl #1")})
    select = ("--variant", "m4f", "-p", "emu-m4", "-o", "O1")
    done = kemrig("test", *select, "--check", "reference", cwd=pqm4, status=1)
    assert "FAIL toy/m4f" in done.stdout
    assert "and clean has" in done.stdout


def test_an_impl_in_it_has_a_hashing_share(pqm4, tmp_path):
    run = tmp_path / "run.json"
    select = ("--impl", f"toy={pqm4}/crypto_kem/toy/m4f", "-p", "emu-m4", "-o", "O1")
    kemrig("bench", *select, "-i", "1", "--nostack", "--output", run, cwd=tmp_path)
    (cell,) = json.loads(run.read_text())["measurements"]
    assert 0.5 < cell["shares"]["keypair"]["sha3"] < 1


def test_it_can_have_our_hashes(pqm4):
    from_assembly = "void xof(void *, int, const void *, int);\nxof(out, 32, in, 32);"
    files = {
        "digest.c": toy("!defined THEIRS")["digest.c"].replace(CALL, from_assembly),
        "xof.S": THUMB.format("xof", "b shake128"),
    }
    write(pqm4 / "crypto_kem/other/m4f", toy() | files)
    cshake = '#include "fips202.h"\n#ifndef THEIRS\n#error it needs their contexts\n#endif\n'
    sources = PQM4["mk/crypto.mk"] + "SYMCRYPTO_SRC += mupq/common/sp800-185.c\n"
    write(pqm4, {"mk/crypto.mk": sources, "mupq/common/sp800-185.c": cshake})
    select = ("other", "-p", "emu-m4", "-o", "O1", "-i", "1")
    kemrig("speed", *select, "--primitives", "kemrig", cwd=pqm4)
    assert "#error" in kemrig("speed", *select, cwd=pqm4, status=1).stderr


def test_code_that_keeps_a_primitive_of_theirs_is_not_said_to_have_ours(pqm4):
    write(pqm4 / "crypto_kem/toy/tables", toy() | TABLES)
    catalog = Catalog(Workspace(pqm4), primitives="kemrig")
    for name, whose in (("m4f", "kemrig"), ("tables", "own")):
        assert catalog.describe(catalog.find("toy", name)).facts["WHOSE_PRIMITIVES"] == whose


def test_a_public_seed_may_steer_keypair_only_where_the_code_has_one(pqm4):
    write(pqm4 / "crypto_kem/toy/tables", toy() | TABLES)
    write(pqm4 / "crypto_kem/kyber512-90s/m4f", toy())
    catalog = Catalog(Workspace(pqm4))
    for name, is_allowed in (("toy/m4f", False), ("toy/tables", True), ("kyber512-90s/m4f", True)):
        traits = catalog.describe(catalog.find(*name.split("/"))).words("SCHEME_TRAITS")
        assert ("samples-by-rejection" in traits) == is_allowed


def test_pqax_runs_on_its_own_hashes(tmp_path):
    write(tmp_path, PQAX)
    write(tmp_path / "crypto_kem/toy/aarch64", toy("defined THEIRS && !PQM4"))
    assert "PASS toy/aarch64" in kemrig("test", "-p", "emu-a72", *ROUND_TRIP, cwd=tmp_path).stdout


@pytest.mark.parametrize("path", ["crypto_kem/huge1/opt", "pqclean/crypto_kem/huge1/vec"])
def test_what_a_board_excludes_is_skipped_with_the_reason(pqm4, path):
    write(pqm4 / "mupq" / path, toy_kem.plain())
    done = kemrig("test", "huge1", "-p", "emu-m4", cwd=pqm4, status=2)
    assert "EXCLUDED_SCHEMES in mk/stm32f4discovery.mk" in done.stderr


def test_missing_submodules_are_named(pqm4):
    shutil.rmtree(pqm4 / "mupq/pqclean")
    assert "submodule mupq/pqclean is not checked out" in kemrig("list", cwd=pqm4).stderr
    shutil.rmtree(pqm4 / "mupq")
    done = kemrig("test", "-p", "emu-m4", cwd=pqm4, status=1)
    assert "the submodule mupq, which has the hashes, is not checked out" in done.stderr
    assert "git submodule update --init --recursive" in done.stderr


def test_another_version_of_one_of_our_schemes_is_named(pqm4):
    write(pqm4 / "crypto_kem/saber/m4f", toy())
    write(pqm4 / "mupq/pqclean/crypto_kem/saber", {"META.yml": f"nistkat-sha256: {'ab' * 32}\n"})
    catalog = Catalog(Workspace(pqm4))
    facts = catalog.describe(catalog.find("saber", "m4f")).facts
    assert "another version of the scheme" in facts["NOTES"]
    assert facts["KAT"] == catalog.describe(catalog.reference("saber")).facts["KAT"]


@pytest.fixture
def for_gnu_as(pqm4):
    """The command that tests a directory whose assembly only GNU as accepts."""
    code = ".func unused\n" + THUMB.format("unused", "") + ".endfunc\n"
    write(pqm4 / "crypto_kem/toy/m4f", {"gnu.S": code})
    return ("test", "--variant", "m4f", "-p", "emu-m4", *ROUND_TRIP)


@needs("arm-none-eabi-gcc")
def test_gcc_takes_what_clang_refuses_unless_a_compiler_is_named(pqm4, for_gnu_as):
    assert "PASS toy/m4f on emu-m4 with gcc" in kemrig(*for_gnu_as, cwd=pqm4).stdout
    done = kemrig(*for_gnu_as, "--cc", "zig", cwd=pqm4, status=1)
    assert "Clang's assembler refuses gnu.S" in done.stdout


def test_without_gcc_its_package_is_named(pqm4, for_gnu_as, tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    for program in (path for d in os.get_exec_path() for path in Path(d).glob("*")):
        link = programs / program.name
        if not program.name.startswith("arm-none-eabi") and not link.is_symlink():
            link.symlink_to(program)
    done = kemrig(*for_gnu_as, cwd=pqm4, status=1, env={"PATH": str(programs)})
    assert "the package gcc-arm-none-eabi" in done.stdout


@pytest.mark.parametrize("calls_return", [True, False])
def test_an_emulated_call_that_returns_renews_the_timeout(monkeypatch, calls_return):
    """The clock is a pretence: each reading is a second later, and may see a call return."""
    stopped, readings = [], []
    guest = SimpleNamespace(spans=[], interrupt=lambda: stopped.append(len(readings)))

    def monotonic():
        readings.append(None)
        if calls_return and len(readings) < 20:
            guest.spans.append(None)
        return len(readings)

    def work():
        while not stopped:
            time.sleep(0.001)

    monkeypatch.setattr(running, "time", SimpleNamespace(monotonic=monotonic))
    monkeypatch.setattr(running.process, "CANCEL_POLL", 0.001)
    running._supervise(work, [guest], timeout=5)
    assert (stopped[0] > 20) == calls_return
