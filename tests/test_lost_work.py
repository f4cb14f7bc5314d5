"""What goes wrong while measuring costs as little as it can, and never gives a wrong figure."""

import json
import signal
import subprocess
import sys

import pytest
import toy_kem
from sshd import needs_sshd, sshd, wait_until
from support import KEMRIG, environment, kemrig, needs, speed_rows

from kemrig.measuring.journal import Journal
from kemrig.runs import store

pytestmark = needs("gcc")

NATIVE = ("-p", "native", "--cc", "gcc", "-i", "3")
BENCH = ("bench", "--nohashing", "--nostack", *NATIVE)
ENC = "    unsigned char message[32];\n"

# Takes the place of the runner's clock, and ticks every STEP ns. If SIMULATED, only `elapsed` moves
# it, by 50 for each reading. It stands still for `stopped` readings.
CLOCK = """
#include <sys/syscall.h>
#include <time.h>
long syscall(long, ...);
static long long elapsed, stopped;
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static long long shown;
    if (stopped > 0) {
        stopped--;
    } else {
        syscall(SYS_clock_gettime, clock, time);
        shown = SIMULATED ? elapsed += 50 : time->tv_sec * 1000000000LL + time->tv_nsec;
        shown -= shown % STEP;
    }
    time->tv_sec = shown / 1000000000, time->tv_nsec = shown % 1000000000;
    return 0;
}
"""
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def toy(workspace, name, in_enc="", preamble="", scheme="toy"):
    """A variant whose enc first does something more. `calls` counts from 1 in each process."""
    kem = toy_kem.KEM.replace(ENC, f"{ENC}static int calls; calls++; {in_enc}\n")
    files = toy_kem.plain(**{"kem.c": preamble + kem})
    return toy_kem.write(workspace / "crypto_kem" / scheme / name, files)


def with_clock(workspace, name, in_enc="", step=42, simulated=1):
    """On the simulated clock, keypair and dec take 20 µs."""
    clock = CLOCK.replace("STEP", str(step)).replace("SIMULATED", str(simulated))
    source = toy(workspace, name, in_enc, f"#define _DEFAULT_SOURCE\n{clock}") / "kem.c"
    digest = "digest(pk, sk);"
    source.write_text(source.read_text().replace(digest, f"{digest} elapsed += 20000;"))


def gaps(run):
    return [(g.scheme, g.variant, g.platform, g.compiler, g.status) for g in run.gaps]


def test_an_error_in_any_timed_call_costs_only_that_variant(tmp_path):
    toy(tmp_path, "sound")
    toy(tmp_path, "middle", "if (calls == 3) return 7;")  # of a warm-up and three samples
    # The round trip calls keypair once before enc, and timing calls it more often.
    warm_up = toy(
        tmp_path, "warm-up", "if (calls == 1 && pairs > 1) return 8;", "static int pairs;"
    )
    kem = (warm_up / "kem.c").read_text()
    (warm_up / "kem.c").write_text(kem.replace("randombytes(sk", "pairs++, randombytes(sk"))
    done = kemrig(*BENCH, "toy", "-i", "72", "--output", "run.json", cwd=tmp_path, status=1)
    assert "toy/middle on native with gcc -O3: enc returned 7 while timed" in done.stderr
    assert "toy/warm-up on native with gcc -O3: enc returned 8 while timed" in done.stderr
    run = store.load(tmp_path / "run.json")
    assert [m.variant for m in run.measurements] == ["sound"]
    assert gaps(run) == [("toy", v, "native", "gcc -O3", "failed") for v in ("middle", "warm-up")]


@needs_linux
def test_a_counter_that_stops_after_the_probe_gives_no_figure(tmp_path):
    # Only the rounds, of a warm-up and six samples, call enc as often as five times.
    stops = {
        "never": "",
        "at-once": "stopped = 1e18;",
        "for-one-sample": "if (calls == 5) stopped = 3;",
        "in-the-last-sample": "",
    }
    for name, stop in stops.items():
        with_clock(tmp_path, name, f"elapsed += 20000; {stop}")
    source = tmp_path / "crypto_kem/toy/in-the-last-sample/kem.c"
    dec = "mask(message, ct, pk);"
    stop = "static int calls; if (++calls == 7) stopped = 1e18;"
    source.write_text(source.read_text().replace(dec, f"{dec} {stop}"))
    arguments = ("toy", "--counter", "clock", "-i", "144", "--output", "run.json")
    done = kemrig(*BENCH, *arguments, cwd=tmp_path, status=1)
    assert done.stderr.count("the counter clock stopped") == 3
    assert [m.variant for m in store.load(tmp_path / "run.json").measurements] == ["never"]


@needs_linux
def test_a_coarse_clock_gives_the_time_of_one_call(tmp_path):
    with_clock(tmp_path, "coarse", "elapsed += 10;")
    rows = speed_rows("toy", *NATIVE, "--counter", "clock", cwd=tmp_path)
    medians = {row["operation"]: row["median"] for row in rows}
    assert medians == pytest.approx({"keypair": 20000, "enc": 10, "dec": 20000}, rel=0.005)


@needs_linux
def test_a_real_clock_that_ticks_more_slowly_than_a_call_is_not_taken_for_stopped(tmp_path):
    with_clock(tmp_path, "coarse", step=10_000, simulated=0)
    kemrig(*BENCH, "toy", "--counter", "clock", "--output", "run.json", cwd=tmp_path)
    (measurement,) = store.load(tmp_path / "run.json").measurements
    for timing in measurement.timings:
        assert timing.repeats > 1
        assert all(reading % 10_000 == 0 < reading for (reading,) in timing.rounds)


def test_a_chatty_variant_is_measured_and_an_endless_one_is_stopped(tmp_path):
    say = "static char line[1 << 16]; memset(line, 120, sizeof line); write(1, line, sizeof line);"
    headers = "#include <string.h>\n#include <unistd.h>\n"
    toy(tmp_path, "chatty", f"if (calls == 1) for (int i = 0; i < 400; i++) {{ {say} }}", headers)
    toy(tmp_path, "endless", f"for (;;) {{ {say} }}", headers)
    assert len(speed_rows("toy", "--variant", "chatty", *NATIVE, cwd=tmp_path)) == 3
    endless = ("toy", "--variant", "endless", *NATIVE, "--timeout", "1")
    done = kemrig("speed", *endless, cwd=tmp_path, status=1)
    assert "timed out after 1 s" in done.stderr
    assert len(done.stderr) < 5000


def test_figures_outlive_a_results_directory_that_takes_nothing(tmp_path):
    toy(tmp_path, "sound")
    (tmp_path / "results").write_text("not even root can write under a file")
    done = kemrig(*BENCH, "toy", "--output", "run.json", cwd=tmp_path)
    assert "| sound" in done.stdout
    assert store.load(tmp_path / "run.json").complete

    (tmp_path / "spare").mkdir()
    done = kemrig(*BENCH, "toy", cwd=tmp_path, status=1, env={"TMPDIR": str(tmp_path / "spare")})
    assert "| sound" in done.stdout
    (rescued,) = (tmp_path / "spare").glob("kemrig-*.json")
    assert f"stored {rescued}" in done.stderr
    assert len(store.load(rescued).measurements) == 1


@needs_sshd
def test_the_same_command_resumes_after_a_lost_connection(tmp_path):
    toy(tmp_path, "first", scheme="early")
    toy(tmp_path, "second", 'for (;;) __asm__ volatile("");', scheme="late")
    (tmp_path / "hosts").mkdir()
    host = tmp_path / "hosts" / "board.toml"
    command = ("bench", "early", "late", "-p", "board", "-i", "2", "--nohashing", "--nostack")
    command += ("--counter", "clock", "--output", "run.json")
    with sshd(tmp_path / "server") as server:
        host.write_text(f'host = "board"\nssh_config = "{server.config}"\n')
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
        child = subprocess.Popen([*KEMRIG, *command], cwd=tmp_path, env=environment(), **pipes)
        wait_until(lambda: list(tmp_path.glob("results/*.partial")))
        server.signal_sessions(signal.SIGKILL)
        assert "| first" in child.communicate(timeout=120)[0]
        assert child.returncode == 1
        (partial,) = (tmp_path / "results").iterdir()
        unfinished = store.load(partial)
        assert not unfinished.complete
        assert gaps(unfinished) == [("late", None, "board", None, "failed")]

        # An attempt while the board is still down loses nothing.
        (server.directory / "authorized_keys").rename(server.directory / "away")
        kemrig(*command, cwd=tmp_path, status=1)
        (server.directory / "away").rename(server.directory / "authorized_keys")

        toy(tmp_path, "second", scheme="late")
        assert "checking early/first" not in kemrig(*command, cwd=tmp_path).stderr
    run = store.load(tmp_path / "run.json")
    assert (run.complete, run.gaps, len(run.measurements)) == (True, [], 2)
    assert run.measurements[0] == unfinished.measurements[0]
    assert not partial.exists()


@pytest.mark.parametrize("command", ["bench", "test"])
def test_an_impl_that_runs_nowhere_is_no_pass(tmp_path, command):
    toy(tmp_path, "ref")
    elsewhere = toy_kem.write(tmp_path / "m4", toy_kem.PQM4)
    extra = ["--check", "round-trip"] if command == "test" else ["--budget", "0.1"]
    arguments = ("--impl", f"toy={elsewhere}", "-p", "native", *extra)
    done = kemrig(command, *arguments, cwd=tmp_path, status=1)
    assert "'toy/m4' was asked for, but wholly skipped" in done.stderr
    if command == "bench":
        (path,) = (tmp_path / "results").iterdir()
        assert gaps(store.load(path)) == [("toy", "m4", "native", None, "skipped")]


@pytest.mark.parametrize("variants", [(), ("--variant", "ref")])
def test_a_named_scheme_that_runs_nowhere_is_no_pass(tmp_path, variants):
    toy(tmp_path, "ref")
    toy_kem.write(tmp_path / "crypto_kem" / "other" / "m4", toy_kem.PQM4)
    done = kemrig("speed", "toy", "other", *variants, *NATIVE, "--json", cwd=tmp_path, status=1)
    assert "'other' was asked for, but wholly skipped" in done.stderr
    assert {row["scheme"] for row in json.loads(done.stdout)} == {"toy"}


@pytest.mark.parametrize(("name", "loops"), [("api.h", True), ("x.c", False), ("config.mk", True)])
def test_a_broken_link_in_an_impl_is_named(tmp_path, name, loops):
    link = toy_kem.write(tmp_path / "mine", toy_kem.plain()) / name
    link.unlink(missing_ok=True)
    link.symlink_to(name if loops else "nowhere")
    done = kemrig("speed", "--impl", "toy=mine", *NATIVE, cwd=tmp_path, status=2)
    assert f"{link} is a link to {link.readlink()}" in done.stderr


def test_an_impl_that_is_a_loop_of_links(tmp_path):
    (tmp_path / "a").symlink_to("b")
    (tmp_path / "b").symlink_to("a")
    assert "links form a loop" in kemrig("test", "--impl", "x=a", cwd=tmp_path, status=2).stderr


def test_loops_that_no_build_reads_do_no_harm(tmp_path):
    mine = toy_kem.write(tmp_path / "mine", toy_kem.plain())
    for name, target in {"loop": "loop", "here": ".", "up": "..", "NOTES": "nowhere"}.items():
        (mine / name).symlink_to(target)
    assert len(speed_rows("--impl", "toy=mine", *NATIVE, cwd=tmp_path)) == 3


def test_a_run_stored_elsewhere_leaves_no_empty_results_folder(tmp_path):
    for output in (tmp_path / "run.json", None):
        journal = Journal(store.Source(), tmp_path / "results" / "any.partial")
        assert journal.suspend(journal.run(complete=False, measurements=[]))
        run = journal.run(complete=True, measurements=[])
        place, _ = journal.finish(run, tmp_path / "results", output)
        assert store.load(place).complete
        assert (tmp_path / "results").exists() == (output is None)
