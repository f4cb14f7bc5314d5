"""PQClean's real code: as drop-ins, and as an oracle that shares no line with ours."""

import pytest
from in_process import kemrig
from support import ROOT, needs, needs_avx2, needs_avx512

from tools import pqclean

ANSWERS = ("round-trip", "known-answers", "reference", "rejection")
# Hundreds of exchanges for the cheapest size of each algorithm. For all other code, known-answers
# holds PQClean to the digests, rejection secrets included, that test_variants.py holds ours to.
EXCHANGED = ("ml-kem-512", "kyber512", "lightsaber", "ntruhps2048509", "sntrup653", "ntrulpr653")


def check(scheme, implementation, *arguments, checks=("known-answers",)):
    try:
        directory = pqclean.directory(scheme, implementation)
    except pqclean.Unavailable as error:
        pytest.skip(error.cause)
    taken = (ROOT / "crypto_kem" / scheme / implementation).is_dir()
    name = f"{scheme}-{implementation}" if taken else implementation
    selected = ("--impl", f"{scheme}={directory}", "--variant", name)
    done = kemrig("test", *selected, *arguments, *(f"--check={name}" for name in checks))
    assert f"{len(checks)} passed, 0 failed, 0 skipped" in done.stdout


@needs("gcc")
@pytest.mark.parametrize("scheme", pqclean.SCHEMES)
def test_clean_gives_our_bytes_and_our_rejection_secrets(scheme):
    checks = ANSWERS if scheme in EXCHANGED else ["known-answers"]
    check(scheme, "clean", "-p", "native", "-o", "O1", checks=checks)


@needs("gcc")
@needs_avx2
@pytest.mark.parametrize("scheme", ["ntrulpr761", "ntruhps2048509", "ml-kem-512"])
def test_avx2(scheme):
    check(scheme, "avx2", "-p", "native", "-o", "O1")


@needs("gcc", "valgrind")
@needs_avx512
def test_four_way_keccak_on_avx512_does_not_cost_a_drop_in_its_memcheck():
    check("ml-kem-512", "avx2", "-p", "native", "-o", "O1", checks=["known-answers", "memcheck"])


@pytest.mark.parametrize("scheme", ["lightsaber", "ml-kem-768"])
def test_aarch64(scheme):
    check(scheme, "aarch64", "-p", "emu-a72")


@needs("aarch64-linux-gnu-gcc")
@pytest.mark.parametrize("scheme", ["sntrup761", "ml-kem-512"])
def test_clean_is_constant_time(scheme):
    check(scheme, "clean", "-p", "emu-a72", "--cc", "gcc", checks=["constant-time"])


def test_every_scheme_of_ours_has_an_oracle():
    ours = {path.parent.name for path in ROOT.glob("crypto_kem/*/scheme.mk")}
    assert ours <= set(pqclean.SCHEMES)


def test_without_cargo_the_tool_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert pqclean.main(["saber", "clean"]) == 1
    assert "install cargo" in capsys.readouterr().err
