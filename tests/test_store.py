"""Stored runs: what they hold, and that nothing is ever lost."""

import json
import os
import signal
import subprocess

import pytest
from runs import measurement, version_1
from sshd import wait_until
from support import KEMRIG, ROOT, environment, kemrig, needs, write_variant

from kemrig.core.errors import UsageError
from kemrig.runs import store

FIXTURE = ROOT / "tests" / "data" / "run-v1.json"
SMALL = ("ntrulpr653", "--variant", "ref", "-i", "1", "--nohashing")


def start(workspace, *arguments):
    return subprocess.Popen(
        [*KEMRIG, "bench", *arguments], cwd=workspace, env=environment(), stdout=subprocess.DEVNULL
    )


def test_version_1_opens_whole():
    stored = FIXTURE.read_bytes()
    opened = store.load(FIXTURE).model_dump(mode="json", exclude_unset=True)
    assert opened == json.loads(stored) | {"version": 2, "gaps": []}
    assert "neon-good-thomas" in kemrig("report", FIXTURE, "--format", "md").stdout
    assert FIXTURE.read_bytes() == stored


def test_a_migrated_run_is_saved_and_opened_as_version_2(tmp_path):
    run = store.load(version_1(tmp_path / "1.json", measurement(), failures=["pi4: no route"]))
    store.save(run, tmp_path / "2.json")
    assert json.loads((tmp_path / "2.json").read_text())["version"] == 2
    assert store.load(tmp_path / "2.json") == run


@pytest.mark.parametrize(
    ("key", "sentence", "expected"),
    [
        (
            "failures",
            "saber/neon on pi@lab:22 with zig -O3 -flto: it fails a round trip",
            [("failed", "saber", "neon", "pi@lab:22", "zig -O3 -flto")],
        ),
        (
            "failures",
            "building saber/my try with /opt/my cc -Os failed:\na/b on c with d -O2: error",
            [("failed", "saber", "my try", "emu-a72", "/opt/my cc -Os")],
        ),
        (
            "failures",
            "Make cannot read saber/neon:\nMakefile:1: missing separator",
            [("failed", "saber", "neon", None, None)],
        ),
        ("failures", "enc returned 1 while timed", [("failed", None, None, None, None)]),
        ("failures", "'neon' was asked for, but wholly skipped", []),
        (
            "skips",
            "saber/m4 on stm32f4discovery: with zig -O0, the image needs 1,100,000 bytes of flash, "
            "and the board has 1,048,576",
            [("too large", "saber", "m4", "stm32f4discovery", "zig -O0")],
        ),
        (
            "skips",
            "saber/neon on native: it is aarch64 code, and this is x86_64",
            [("skipped", "saber", "neon", "native", None)],
        ),
    ],
)
def test_the_sentences_of_version_1_become_gaps(tmp_path, key, sentence, expected):
    run = store.load(version_1(tmp_path / "run.json", measurement(), **{key: [sentence]}))
    assert [(g.status, g.scheme, g.variant, g.platform, g.compiler) for g in run.gaps] == expected
    assert all(gap.reason and sentence.endswith(gap.reason) for gap in run.gaps)
    assert getattr(run, key) == [sentence]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-100], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[" * 100_000, "is damaged"),
        (lambda text: "[]", "not a kemrig run"),
        (lambda text: text.replace('"version":1', '"version":3'), "upgrade kemrig"),
        (lambda text: text.replace('"estimated"', '"guessed"'), "measurements.0.origin"),
        (lambda text: text.replace('"rounds":[[', '"rounds":[[-'), "rounds"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(tmp_path, spoil, message):
    path = tmp_path / "spoilt.json"
    path.write_text(spoil(FIXTURE.read_text()))
    with pytest.raises(UsageError, match=message) as refusal:
        store.load(path)
    assert str(path) in refusal.value.cause


def test_a_run_is_never_overwritten(tmp_path):
    (tmp_path / "run.json").write_text("precious")
    kemrig("bench", *SMALL, "--output", "run.json", cwd=tmp_path, status=2)
    with pytest.raises(FileExistsError):
        store.save(store.load(FIXTURE), tmp_path / "run.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@needs("git")
def test_a_run_holds_every_figure_and_its_provenance(tmp_path):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q"], cwd=tmp_path, check=True)
    subprocess.run([*git, "commit", "-qm", "empty", "--allow-empty"], cwd=tmp_path, check=True)
    line = "KERNELS += mine=small_from_words(out:small,in:words)"
    write_variant(tmp_path, "mine", line, scheme="ntrulpr761", recipe="neon/good_rader_bruun")
    done = kemrig("bench", "ntrulpr761", "--variant", "mine", "-p", "emu-a72", cwd=tmp_path)
    assert "| mine" in done.stdout

    (path,) = (tmp_path / "results").iterdir()
    run = store.load(path)
    (found,) = run.measurements
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], cwd=tmp_path, text=True).strip()
    assert (run.complete, run.source.commit, run.source.dirty) == (True, head, True)
    assert (found.unit, found.origin, found.compiler.opt) == ("cycles", "estimated", "O3")
    assert found.sizes == {"pk": 1039, "sk": 1294, "ct": 1167, "ss": 32}
    assert found.code["text"] > 0
    assert found.code["data"] == found.code["bss"] == 0
    assert 3044 < found.stack["keypair"] < found.stack["dec"]

    net = {t.operation: t.calls * (t.rounds[0][0] - t.overhead) for t in found.timings}
    assert {"keypair", "enc", "dec", "sort", "rounded_decode", "mine"} <= net.keys()
    stages = sum(net[t.operation] for t in found.timings if t.kind == "stage")
    assert stages == pytest.approx(net["rq_mul_small"], rel=0.1)

    # Each share stands apart, and a primitive that is not used has none.
    assert found.shares["enc"].keys() == {"sha2", "aes", "randombytes"}
    assert found.shares["dec"].keys() == {"sha2", "aes"}
    assert all(share > 0 for share in found.shares["enc"].values())
    assert sum(found.shares["enc"].values()) + net["rq_mul_small_pair"] / net["enc"] < 1


@pytest.mark.parametrize(
    ("flag", "key"), [("--nospeed", "timings"), ("--nostack", "stack"), ("--nosize", "code")]
)
def test_each_part_can_be_left_out(tmp_path, flag, key):
    kemrig("bench", *SMALL, flag, "--output", "run.json", cwd=tmp_path)
    (found,) = store.load(tmp_path / "run.json").measurements
    assert {k for k in ("timings", "stack", "code", "shares") if not getattr(found, k)} == {
        key,
        "shares",
    }


def test_two_runs_at_once_do_not_collide(tmp_path):
    twins = [start(tmp_path, *SMALL) for _ in range(2)]
    assert [twin.wait(600) for twin in twins] == [0, 0]
    runs = [store.load(path) for path in (tmp_path / "results").iterdir()]
    assert [len(run.measurements) for run in runs] == [1, 1]


def test_an_interrupted_run_keeps_its_finished_jobs_and_resumes(tmp_path):
    stall = '#include "poly.h"\nvoid stall(void);\nvoid stall(void) { for (;;) __asm__(""); }\n'
    settings = "MUL_PAIR := ref/rq_mul_pair.c ./stall.c\nKERNELS += stall()"
    slow = write_variant(tmp_path, "slow", settings, {"stall.c": stall}, "ntrulpr653")
    arguments = (*SMALL, "--variant", "slow", "-p", "emu-a72")
    child = start(tmp_path, *arguments)
    wait_until(lambda: list(tmp_path.glob("results/*.partial")), 600)
    os.kill(child.pid, signal.SIGKILL)
    child.wait()
    (partial,) = (tmp_path / "results").iterdir()
    (kept,) = store.load(partial).measurements

    (slow / "stall.c").write_text("void stall(void);\nvoid stall(void) {}\n")
    done = kemrig("bench", *arguments, cwd=tmp_path)
    assert "estimating ntrulpr653/ref" not in done.stderr
    (path,) = (tmp_path / "results").iterdir()
    resumed, added = store.load(path).measurements
    assert (resumed, added.variant) == (kept, "slow")
