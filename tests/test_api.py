"""The Python API, as a script or a notebook uses it."""

import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import toy_kem
from runs import measurement, saved
from support import ROOT, environment, needs, speed_rows

import kemrig
from kemrig.core import process

pytestmark = needs("gcc")
NATIVE = {"platforms": "native", "compilers": "gcc", "opts": "O1"}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMRIG_BUILD_DIR", environment()["KEMRIG_BUILD_DIR"])
    toy_kem.write(tmp_path / "crypto_kem/toy/ref", toy_kem.plain())
    return tmp_path


def add_toy(workspace, name, body):
    files = toy_kem.plain(**{"digest.c": toy_kem.digest_by("fips202.h", body)})
    return toy_kem.write(workspace / "crypto_kem/toy" / name, files)


def python(program, cwd):
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def children():
    listings = Path("/proc/self/task").glob("*/children")
    return {pid for listing in listings for pid in listing.read_text().split()}


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_importing_is_light_and_no_package_hides_a_function(tmp_path):
    program = """
import pkgutil, sys, kemrig, kemrig.cli
assert not {"pandas", "numpy", "pydantic", "unicorn"} & set(sys.modules)
assert not {module.name for module in pkgutil.iter_modules(kemrig.__path__)} & set(kemrig.__all__)
assert all(callable(getattr(kemrig, name)) for name in kemrig.__all__)
"""
    python(program, tmp_path)


def test_speed_from_a_thread_gives_the_commands_rows(workspace):
    with ThreadPoolExecutor() as pool:
        call = pool.submit(
            kemrig.speed, "toy", platforms=["emu-a72"], iterations=1, workspace=str(workspace)
        )
    rows = speed_rows("toy", "-p", "emu-a72", "-i", 1, cwd=workspace)
    assert len(rows) == 3
    assert call.result()[list(rows[0])].to_dict("records") == rows


def test_a_failed_variant_raises_with_the_figures_of_the_rest(workspace):
    add_toy(workspace, "broken", "this is not C")
    with pytest.raises(kemrig.PartialFailure, match="toy/broken") as raised:
        kemrig.bench("toy", iterations=2, hashing=False, workspace=workspace, **NATIVE)
    failure = pickle.loads(pickle.dumps(raised.value))
    assert [type(error) for error in failure.errors] == [kemrig.BuildError]
    assert set(failure.results.variant) == {"ref"}
    assert failure.results.equals(kemrig.load(workspace=workspace))


def test_a_failed_check_raises_with_every_verdict(workspace):
    other = add_toy(workspace / "elsewhere", "other", "shake256(out, 32, in, 32);")
    with pytest.raises(kemrig.PartialFailure, match="toy/other") as raised:
        kemrig.test("toy", impls={"toy": other}, workspace=workspace, **NATIVE)
    verdicts = raised.value.results
    assert "pass" in set(verdicts[verdicts.variant == "ref"].status)
    failed = verdicts[verdicts.status == "fail"]
    assert set(failed[failed.check == "reference"].variant) == {"other"}


def test_nothing_is_printed_and_no_signal_handler_installed(workspace):
    program = f"""
import logging, signal, kemrig
logging.getLogger("kemrig.building.build").warning("a warning")
handlers = [signal.getsignal(number) for number in signal.Signals]
kemrig.speed("toy", iterations=1, **{NATIVE})
assert handlers == [signal.getsignal(number) for number in signal.Signals]
"""
    done = python(program, workspace)
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"variant": "ref"}, "did you mean 'variants'"),
        ({"variants": "rfe"}, "unknown variant 'rfe'"),
        ({"iterations": 0}, "iterations cannot be 0"),
        ({"timeout": float("nan")}, "timeout cannot be nan"),
        ({"workspace": "no such place"}, "not a directory"),
    ],
)
def test_a_wrong_call(workspace, keywords, message):
    with pytest.raises(kemrig.UsageError, match=message):
        kemrig.speed("toy", **{"workspace": workspace} | keywords)


def test_stored_runs(tmp_path):
    old = saved(tmp_path / "results/old.json", measurement())
    new = saved(tmp_path / "results/new.json", measurement(cycles=2000))
    frame = kemrig.load(str(old), new)
    assert frame.equals(kemrig.load([old, new]))
    assert list(frame.query("operation == 'enc'")["median"]) == [1000, 2000]
    stack = frame.query("operation == 'enc stack'").iloc[0]
    assert (stack["median"], stack.unit, stack.origin) == (2000, "bytes", "counted")
    with pytest.raises(kemrig.UsageError, match="empty"):
        kemrig.load(tmp_path.glob("*.json"), workspace=tmp_path)

    assert kemrig.compare(old, old)
    slower = kemrig.compare(old, new)
    assert not slower
    enc = slower.changes.query("operation == 'enc'").iloc[0]
    assert (slower.outcome, enc.ratio, enc.verdict) == ("regression", 2, "regression")
    assert (enc.compiler, enc["flags"]) == ("gcc-12", "-O3 -g")

    text = kemrig.report(old, format="csv", output=str(tmp_path / "old.csv"))
    assert "sntrup761,ref" in text
    assert (tmp_path / "old.csv").read_text() == f"{text}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("platform", ["native", "emu-a72"])
def test_an_interrupt_leaves_nothing_behind(workspace, monkeypatch, platform):
    add_toy(workspace, "endless", "for (volatile int i = 1; i;) { }")
    running = workspace / "running"

    def note_round_trip(runner):
        running.touch()
        return round_trip(runner)

    def interrupt():
        wait_for(running)
        time.sleep(0.3)  # sooner or later would do as well
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    from kemrig.measuring.preparing import round_trip

    monkeypatch.setattr("kemrig.measuring.preparing.round_trip", note_round_trip)
    before = set(threading.enumerate()), children()
    (interrupter := threading.Thread(target=interrupt)).start()
    with pytest.raises(KeyboardInterrupt):
        kemrig.speed(
            "toy", variants="endless", platforms=platform, timeout=600, workspace=workspace
        )
    interrupter.join()
    assert (set(threading.enumerate()), children()) == before


def test_an_error_ends_the_processes_of_its_own_call_alone(tmp_path):
    def wait_for_the_end(name):
        script = (
            f"echo $$ > {name}.tmp; mv {name}.tmp {name}; until test -e end; do sleep 0.05; done"
        )
        return process.run(["sh", "-c", script], timeout=120, cwd=tmp_path).status

    def bystander():
        with process.supervised():
            return wait_for_the_end("bystander")

    def work(name):
        if name == "failing":
            wait_for(tmp_path / "victim")
            wait_for(tmp_path / "bystander")
            raise kemrig.TargetError("lost")
        wait_for_the_end(name)

    with ThreadPoolExecutor() as pool:
        other_call = pool.submit(bystander)
        try:
            with pytest.raises(kemrig.TargetError), process.supervised():
                list(process.parallel(work, ["victim", "failing"], workers=2))
            with pytest.raises(ProcessLookupError):
                os.kill(int((tmp_path / "victim").read_text()), 0)
        finally:
            (tmp_path / "end").touch()
    assert other_call.result() == 0


def test_the_manuals_examples_run(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    done = python("\n".join(examples), tmp_path)
    assert re.search(r"keypair +\d+ +cycles +estimated", done.stdout)
    assert re.search(r"known-answers +pass", done.stdout)
    assert "tabular" in (tmp_path / "tables.tex").read_text()
    assert done.stderr == ""
