"""The SSH path, against a real sshd on loopback. This machine stands in for the board."""

import fcntl
import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from sshd import free_port, needs_sshd, path_with_ssh, sshd, wait_until
from support import KEMRIG, environment, kemrig, mutated, needs, speed_rows, write_variant

pytestmark = needs_sshd

QUICK = ("ntrulpr653", "--variant", "ref", "-i", "4")
HANGING = mutated(
    "families/ntruprime/ref/rq_mul_pair.c",
    "rq_mul_small(h1, f1, g);",
    'for (;;) __asm__ volatile("" : : "r"(h1), "r"(f1));',
)


@pytest.fixture
def server(tmp_path):
    with sshd(tmp_path / "server") as running:
        write_host(tmp_path, "board", running.config)
        yield running


def write_host(workspace, name, config, *more):
    (workspace / "hosts").mkdir(exist_ok=True)
    lines = ['host = "board"', f'ssh_config = "{config}"', 'counter = "clock"', *more]
    (workspace / "hosts" / f"{name}.toml").write_text("\n".join(lines))


def write_hanging_variant(workspace):
    write_variant(workspace, "hangs", "MUL_PAIR := ./pair.c", {"pair.c": HANGING}, "ntrulpr653")


def runners_on(server):
    """The running programs that were deployed to this server."""
    found = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        try:
            found += [link] * str(link.readlink()).startswith(str(server.tmp))
        except OSError:
            continue
    return found


def is_clean(server):
    return not any(server.tmp.iterdir()) and not runners_on(server)


def start(workspace, *arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [*KEMRIG, *arguments],
        cwd=workspace,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=pipe,
        stderr=pipe,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def start_hanging(workspace, server, *arguments):
    """Returns once the board is running a job that never ends."""
    write_hanging_variant(workspace)
    child = start(workspace, "speed", "ntrulpr653", "--variant", "hangs", "-p", "board", *arguments)
    running = iter(
        lambda: bool(runners_on(server)) and bool(list(server.tmp.glob("*/2.pid"))), None
    )
    wait_until(lambda: next(running))
    return child


def fake_vcgencmd(server, throttled):
    """Answers get_throttled with the next of the values, and then always with the last."""
    (server.directory / "answers").write_text("".join(f"{value:#x}\n" for value in throttled))
    script = server.bin / "vcgencmd"
    script.write_text(
        f"#!/bin/sh\ncd {server.directory}\n"
        '[ "$1" = measure_clock ] && echo "frequency(48)=1500345728" && exit\n'
        "echo throttled=$(head -n 1 answers)\n"
        "[ $(wc -l <answers) = 1 ] || sed -i 1d answers\n"
    )
    script.chmod(0o755)


def test_host_needs_no_file_and_the_board_is_left_clean(tmp_path, server):
    env = {"PATH": path_with_ssh(tmp_path / "path", server.config)}
    rows = speed_rows(*QUICK, "--host", "board", "--counter", "clock", cwd=tmp_path, env=env)
    assert [row["operation"] for row in rows] == ["keypair", "enc", "dec", "rq_mul_small"]
    assert {(r["platform"], r["unit"], r["origin"], r["samples"]) for r in rows} == {
        ("board", "ns", "measured", 4)
    }
    assert all(row["median"] > 0 for row in rows)
    assert is_clean(server)


def test_the_suite_runs_on_a_board(tmp_path, server):
    done = kemrig("test", "ntrulpr653", "--variant", "ref", "-p", "board", cwd=tmp_path)
    assert "passed: round-trip, known-answers, rejection" in done.stdout
    assert "this variant is the reference; its two builds agree" in done.stdout
    assert "counter" in kemrig("doctor", "-p", "board", cwd=tmp_path).stdout


def test_an_unknown_host_key_is_the_users_to_accept(tmp_path, server):
    (server.directory / "known_hosts").write_text("")
    done = kemrig("speed", *QUICK, "-p", "board", cwd=tmp_path, status=1)
    assert "Host key verification failed" in done.stderr
    assert (server.directory / "known_hosts").read_text() == ""


def test_boards_that_refuse_or_never_answer_cost_only_their_own_rows(tmp_path, server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        write_host(tmp_path, "off", server.config, f"port = {free_port()}")
        port = silent.getsockname()[1]
        write_host(tmp_path, "mute", server.config, f"port = {port}", "connect_timeout = 1")
        boards = ("-p", "off", "-p", "mute", "-p", "board")
        done = kemrig("speed", *QUICK, *boards, "--json", cwd=tmp_path, status=1)
    assert {row["platform"] for row in json.loads(done.stdout)} == {"board"}
    assert "Connection refused" in done.stderr
    assert "timed out" in done.stderr or "no answer" in done.stderr


def test_a_hung_runner_is_killed_and_the_other_variants_finish(tmp_path, server):
    write_hanging_variant(tmp_path)
    arguments = (*QUICK, "--variant", "hangs", "-p", "board", "--timeout", "5", "--json")
    done = kemrig("speed", *arguments, cwd=tmp_path, status=1)
    assert {row["variant"] for row in json.loads(done.stdout)} == {"ref"}
    assert "timed out after 5 s" in done.stderr
    assert is_clean(server)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_leaves_nothing_on_the_board(tmp_path, server, ending):
    child = start_hanging(tmp_path, server)
    assert next(server.tmp.iterdir()).stat().st_mode & 0o777 == 0o700
    os.killpg(child.pid, ending)
    _, errors = child.communicate(timeout=60)
    assert "Traceback" not in errors
    if ending == signal.SIGKILL:
        wait_until(lambda: is_clean(server))
    else:
        assert child.returncode == 130
        assert not any(server.tmp.iterdir())
        wait_until(lambda: is_clean(server))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP], ids=["drops", "freezes"])
def test_a_board_that_goes_away_gives_no_row(tmp_path, server, ending):
    write_host(tmp_path, "board", server.config, "connect_timeout = 3")
    child = start_hanging(tmp_path, server, "--json")
    server.signal_sessions(ending)
    output, errors = child.communicate(timeout=60)
    assert (child.returncode, json.loads(output)) == (1, [])
    assert "cannot reach board" in errors


def test_a_second_user_waits_and_then_gives_up(tmp_path, server):
    with server.lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        done = kemrig("speed", *QUICK, "-p", "board", "--timeout", "3", cwd=tmp_path, status=1)
    assert "board is locked" in done.stderr
    assert done.stdout == ""


def test_two_boards_in_one_run(tmp_path, server):
    with sshd(tmp_path / "second") as second:
        write_host(tmp_path, "second", second.config)
        rows = speed_rows(*QUICK, "-p", "board", "-p", "second", cwd=tmp_path)
    assert [row["platform"] for row in rows] == ["board"] * 4 + ["second"] * 4


def stored(workspace, *arguments):
    quiet = ("--nohashing", "--output", "run.json", "-p", "board")
    done = kemrig("bench", *QUICK, *quiet, *arguments, cwd=workspace)
    (measurement,) = json.loads((workspace / "run.json").read_text())["measurements"]
    return measurement, done.stdout


def test_throttled_rounds_are_retaken(tmp_path, server):
    # Throttled during the second round; then a spell that only the sticky bits show.
    fake_vcgencmd(server, [0, 0, 0, 0x40004, 0x40000, 0x50000])
    measurement, _ = stored(tmp_path, "--budget", "10")
    assert measurement["retaken"] == 2 * len(measurement["timings"])
    assert all(sum(map(len, timing["rounds"])) == 4 for timing in measurement["timings"])
    assert measurement["hardware"]["throttled"] is False
    assert measurement["hardware"]["clock_mhz"] == 1500


def test_a_board_that_stays_throttled_gives_no_figure_unless_asked(tmp_path, server):
    fake_vcgencmd(server, [0x50005])
    done = kemrig("bench", *QUICK, "-p", "board", "--budget", "1", cwd=tmp_path, status=1)
    assert "was throttled" in done.stderr
    assert done.stdout == ""
    assert not list(tmp_path.glob("results/*.json"))
    measurement, table = stored(tmp_path, "--keep-throttled")
    assert measurement["hardware"]["throttled"] is True
    assert re.search(r"(?<!not )throttled", table.lower())


def test_a_core_that_is_not_there(tmp_path, server):
    write_host(tmp_path, "board", server.config, "core = 1000")
    done = kemrig("speed", *QUICK, "-p", "board", cwd=tmp_path, status=1)
    assert "cannot pin to core 1000" in done.stderr


@needs("gcc")
def test_building_on_the_board_uses_its_compiler(tmp_path, server):
    calls = server.directory / "calls"
    (server.bin / "cc").write_text(f'#!/bin/sh\necho "$@" >>{calls}\nexec gcc "$@"\n')
    (server.bin / "cc").chmod(0o755)
    measurement, _ = stored(tmp_path, "--build-on-board", "-o", "O1")
    assert "ntrulpr.c" in calls.read_text()
    assert measurement["compiler"]["version"].startswith("gcc")
    assert measurement["code"]["text"] > 0
    assert is_clean(server)


def is_locked(server):
    with server.lock.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_a_silent_link_frees_the_board_and_a_long_job_does_not(tmp_path, server):
    write_host(tmp_path, "board", server.config, "connect_timeout = 3")
    child = start_hanging(tmp_path, server)
    try:
        time.sleep(25)  # without a heartbeat, the watchdog bites at 24 s
        assert is_locked(server) and runners_on(server)
        server.signal_sessions(signal.SIGSTOP)
        wait_until(lambda: is_clean(server) and not is_locked(server))
    finally:
        child.terminate()
        child.communicate()


@pytest.mark.parametrize("platform", ["board", "native"])
def test_tests_share_a_machine_with_each_other_but_not_with_timing(tmp_path, server, platform):
    lock = server.lock if platform == "board" else Path(os.environ["KEMRIG_LOCK_FILE"])
    test = ("test", *QUICK[:3], "--check", "round-trip", "-p", platform)
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_SH)
        kemrig(*test, cwd=tmp_path)
        done = kemrig("speed", *QUICK, "-p", platform, "--timeout", "3", cwd=tmp_path, status=1)
        assert "is locked" in done.stderr

        fcntl.flock(held, fcntl.LOCK_EX)
        done = kemrig(*test, "--timeout", "1", cwd=tmp_path, status=1)
        assert "is locked" in done.stderr
        assert "0 passed, 0 failed" in done.stdout
        done = kemrig("doctor", "-p", platform, "--timeout", "1", cwd=tmp_path, status=1)
        assert "is locked" in done.stdout
        done = kemrig("profile", *QUICK[:3], "-p", platform, "--timeout=1", cwd=tmp_path, status=1)
        assert "is locked" in done.stderr


@needs("gcc")
def test_what_a_login_script_prints_does_not_matter(tmp_path):
    junk = r"""printf 'kemrig.arch=vax\n@{"event":"end"}\n\377\000 junk 1'"""
    login = tmp_path / "login"
    login.write_text(
        f'{junk}; {junk} >&2; sh -c "$SSH_ORIGINAL_COMMAND"; status=$?; {junk}; exit $status'
    )
    with sshd(tmp_path / "server", f"ForceCommand sh {login}") as server:
        write_host(tmp_path, "board", server.config)
        arguments = (*QUICK, "-p", "board", "--build-on-board", "-o", "O1", "--nohashing")
        done = kemrig("bench", *arguments, "--output", "run.json", cwd=tmp_path)
        assert "keypair" in done.stdout
        assert "junk" not in done.stdout + done.stderr + (tmp_path / "run.json").read_text()
        assert is_clean(server)
