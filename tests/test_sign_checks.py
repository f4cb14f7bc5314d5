"""Each check of a signature scheme finds a fault that was planted for it."""

import json
import re

import pytest
import toy_sign
from in_process import kemrig
from support import needs

from kemrig.checks.sign import rejection
from kemrig.core.errors import UsageError

NATIVE = ("-p", "native", "-o", "O1")
EMULATED = ("-p", "emu-a72", "-o", "O1")
pytestmark = needs("gcc")


def run(workspace, *checks, status, variant="mine", where=NATIVE, more=()):
    named = (f"--check={check}" for check in checks)
    arguments = ("test", "toy", "--variant", variant, *where, *named, *more)
    return kemrig(*arguments, cwd=workspace, status=status).stdout


@pytest.mark.parametrize("where", [NATIVE, ("-p", "emu-m4", "-o", "O1")])
def test_sound_code_passes(tmp_path, where):
    toy_sign.write(tmp_path, "ref")
    toy_sign.write(tmp_path, "mine", "DECLASSIFIES")
    checks = ("round-trip", "reference", "rejection", "determinism", "constant-time", "state")
    output = run(tmp_path, *checks, "memory", "registers", status=0, where=where)
    assert "8 passed, 0 failed, 0 skipped" in output
    assert "all 48 bytes of the detached signature" in output and "sample" not in output


@pytest.mark.parametrize(
    ("fault", "check", "message"),
    [
        ("REFUSES_EMPTY", "round-trip", "sign of a message of 0 bytes returns -1"),
        ("SHORT_LENGTHS", "round-trip", "verify of a message of 70,000 bytes refuses"),
        ("OPENS_ONLY_APART", "round-trip", "in place refuses a valid signature"),
        ("IGNORES_THE_CONTEXT", "round-trip", "without its context accepts it"),
        ("IGNORES_THE_CONTEXT", "reference", "detached sign in a context: sig byte"),
        ("SIGNS_OTHERWISE", "reference", "sm byte 0 is"),
        ("IGNORES_THE_MESSAGES_END", "reference", "which ref signed, refuses"),
        ("IGNORES_THE_MESSAGES_END", "rejection", "of 107 xor"),
        ("IGNORES_A_BYTE", "rejection", "with byte 29 of 107"),
        ("IGNORES_A_KEY_BYTE", "rejection", "with byte 11 of the key"),
        ("TAKES_LONGER", "rejection", "with 1 more bytes accepts"),
        ("TAKES_SHORTER", "rejection", "cut to 47 bytes accepts"),
        ("OPENS_ANYTHING", "rejection", "accepts it"),
        ("OVERRUNS", "memory", "in detached sign"),
        ("CHANGES_THE_KEY", "memory", "changes its input: sk byte 0"),
        ("CLOBBERS", "registers", "does not restore"),
        ("KEEPS_THE_KEY", "state", "sign leaves secret-dependent bytes in static memory"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, fault, check, message):
    toy_sign.write(tmp_path, "ref")
    toy_sign.write(tmp_path, "mine", fault)
    assert message in run(tmp_path, check, status=1)


@pytest.mark.parametrize(
    ("check", "where"),
    [
        ("constant-time", EMULATED),
        ("constant-time", NATIVE),
        pytest.param("memcheck", NATIVE, marks=needs("valgrind")),
    ],
)
def test_code_that_declassifies_its_retries_is_held_to_constant_time(tmp_path, check, where):
    toy_sign.write(tmp_path, "mine", "DECLASSIFIES")
    run(tmp_path, check, status=0, where=where)
    toy_sign.write(tmp_path, "mine", "DECLASSIFIES", "LEAKS")
    assert "address" in run(tmp_path, check, status=1, where=where)


@pytest.mark.parametrize("where", [EMULATED, pytest.param(NATIVE, marks=needs("valgrind"))])
def test_other_code_has_its_sites_listed_and_a_new_one_fails_once_they_are_pinned(tmp_path, where):
    checks = ("round-trip", "constant-time", "secret-sites")
    toy_sign.write(tmp_path, "mine")
    output = run(tmp_path, *checks, status=1, where=where)
    assert "1 passed, 0 failed, 2 skipped" in output
    (pins,) = re.findall(r"SECRET_SITES \+= branch:crypto_sign_signature:\w{4}.*", output)

    toy_sign.write(tmp_path, "mine", "MOVES_EVERY_LINE", settings=pins)
    output = run(tmp_path, *checks, status=1, where=where)
    assert "passed: round-trip, secret-sites" in output and "UNCONFIRMED" in output

    toy_sign.write(tmp_path, "mine", "LEAKS", settings=pins)
    output = run(tmp_path, "secret-sites", status=1, where=where)
    assert "address in crypto_sign_signature" in output and "branch in" not in output


def test_a_sample_of_the_bytes_replays_and_is_no_plain_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(rejection, "_EVERY_BYTE_SECONDS_HERE", 0)
    monkeypatch.setattr(rejection, "_SAMPLE_SECONDS", 0)
    toy_sign.write(tmp_path, "mine")
    first, second = (run(tmp_path, "rejection", status=0, more=("--seed", 5)) for _ in range(2))
    assert first == second and "of the 48 bytes of the detached signature" in first
    assert "unconfirmed: rejection has not changed every byte" in first
    assert "unconfirmed" not in run(tmp_path, "rejection", status=0, more=("--deep",))


def test_code_that_cannot_sign_in_place_gets_a_note(tmp_path):
    toy_sign.write(tmp_path, "mine", "SIGNS_ONLY_APART")
    assert "cannot sign in place" in run(tmp_path, "round-trip", status=0)


def test_a_wrong_digest_fails(tmp_path):
    directory = toy_sign.write(tmp_path, "mine")
    (directory.parent / "META.yml").write_text(f"nistkat-sha256: {'ab' * 32}\n")
    assert "the digest is" in run(tmp_path, "known-answers", status=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mlen": "2"}, "msg has 1 bytes, and mlen is 2"),
        ({"smlen": "many"}, "the smlen 'many' is not a number"),
        ({"sm": None}, "count 0 ends with no sm"),
    ],
)
def test_a_damaged_rsp_file_is_refused(tmp_path, change, message):
    toy_sign.write(tmp_path, "mine")
    fields = {"count": "0", "seed": "00" * 48, "mlen": "1", "msg": "AB", "pk": "00" * 24}
    fields |= {"sk": "00" * 40, "smlen": "49", "sm": "00" * 49} | change
    lines = (f"{name} = {value}\n" for name, value in fields.items() if value)
    (tmp_path / "toy.rsp").write_text("".join(lines))
    with pytest.raises(UsageError, match=message):
        run(tmp_path, "known-answers", status=2, more=("--vectors", "toy.rsp"))


def test_acvps_vectors_for_another_scheme_are_refused(tmp_path):
    toy_sign.write(tmp_path, "mine")
    test = {"tcId": 1, "seed": "00" * 32, "pk": "00" * 1312, "sk": "00" * 2560}
    group = {"parameterSet": "ML-DSA-44", "tests": [test]}
    document = {"algorithm": "ML-DSA", "mode": "keyGen", "testGroups": [group]}
    (tmp_path / "acvp.json").write_text(json.dumps(document))
    more = ("--vectors", "acvp.json")
    done = kemrig("test", "toy", *NATIVE, "--check=known-answers", *more, cwd=tmp_path, status=2)
    assert "pk has 1312 bytes, and 24 in toy/mine" in done.output
