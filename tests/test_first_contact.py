"""A new user, in a terminal, meets a host whose key is unknown and that takes only a password."""

import io
import os
import re
import shutil
import signal
import site
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from sshd import needs_sshd, password_sshd, path_with_ssh, wait_until
from support import KEMRIG, ROOT, environment, needs

PASSWORD = "only for this test"
HOST_KEY_PROMPT = "(yes/no/[fingerprint])? "
PASSWORD_PROMPT = "'s password: "
HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
TABLE_ROW = r"\nref .*\(1\.0×\)"
QUICK = ("speed", "ntrulpr653", "--variant", "ref", "-i", "4")


def can_mount():
    if os.geteuid() or not shutil.which("unshare"):
        return False
    return subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode == 0


pytestmark = [
    needs_sshd,
    needs("openssl", "pgrep"),
    pytest.mark.skipif(not can_mount(), reason="a private /etc/shadow needs root and unshare"),
]


@pytest.fixture
def server(tmp_path):
    with password_sshd(tmp_path / "server", PASSWORD) as running:
        yield running


class Terminal:
    """Runs a command under a shell that outlives it, as the user's does."""

    def __init__(self, directory, server, *command, **changes):
        self.server = server
        path = path_with_ssh(directory / "path", server.config)
        script = 'trap : INT; "$@"; echo "status $?."; read _'
        self.child = pexpect.spawn(
            "sh",
            ["-c", script, "sh", *map(str, command)],
            cwd=directory,
            env=environment(PATH=path, TERM="xterm", **changes),
            encoding="utf-8",
            dimensions=(50, 200),
            timeout=600,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.child.logfile_read = self._shown = io.StringIO()

    @property
    def shown(self):
        return self._shown.getvalue()

    def await_prompt(self, prompt):
        """Nothing may be drawn over it, nor may the cursor be hidden."""
        assert self.child.expect_exact([prompt, "status "]) == 0, self.shown
        self.child.expect(pexpect.TIMEOUT, timeout=0.4)
        assert self.shown.endswith(prompt)
        assert self.shown.rfind(HIDE_CURSOR) <= self.shown.rfind(SHOW_CURSOR)

    def answer(self, prompt, text):
        self.await_prompt(prompt)
        self.child.sendline(text)

    def end(self):
        """The exit status. The terminal must be as it was, and no ssh left."""
        self.child.expect(r"status (\d+)\.")
        assert self.child.getecho()
        assert self.shown.rfind(HIDE_CURSOR) <= self.shown.rfind(SHOW_CURSOR)
        assert "Traceback" not in self.shown and PASSWORD not in self.shown
        clients = ["pgrep", "-f", f"ssh -F {self.server.config}"]
        wait_until(lambda: not subprocess.run(clients, capture_output=True).stdout, 20)
        status = int(self.child.match[1])
        self.child.close()
        return status


def installed_from_a_wheel(directory):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True)

    venv = directory / "venv"
    python("build", "--wheel", "--outdir", directory, ROOT)
    python("venv", "--without-pip", venv)
    python("pip", "--python", venv / "bin/python", "install", "--no-deps", *directory.glob("*.whl"))
    (package,) = venv.glob("lib/*/site-packages/kemrig")
    (package.parent / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return venv / "bin/kemrig"


def test_an_installed_kemrig_asks_once_and_prints_the_hosts_table(tmp_path, server):
    command = (installed_from_a_wheel(tmp_path), *QUICK, "--host", "board")
    terminal = Terminal(tmp_path, server, *command, KEMRIG_BUILD_DIR="")
    terminal.answer(HOST_KEY_PROMPT, "yes")
    terminal.answer(PASSWORD_PROMPT, PASSWORD)
    assert terminal.end() == 0, terminal.shown
    assert terminal.shown.count(HOST_KEY_PROMPT) == terminal.shown.count(PASSWORD_PROMPT) == 1
    assert re.search(TABLE_ROW, terminal.shown)
    unit = re.search(r"measured (cycles|ticks|ns)", terminal.shown)[1]
    assert unit == "cycles" or f"its figures are {unit}, not cycles" in terminal.shown
    assert not any(server.tmp.iterdir())


def test_hosts_ask_in_turn_and_a_refusal_costs_only_its_own_rows(tmp_path, server):
    terminal = Terminal(tmp_path, server, *KEMRIG, *QUICK, "--host=a", "--host=b", "--host=c")
    terminal.answer(HOST_KEY_PROMPT, "no")
    terminal.answer(HOST_KEY_PROMPT, "yes")
    for _ in range(3):
        terminal.answer(PASSWORD_PROMPT, "wrong")
    terminal.answer(PASSWORD_PROMPT, PASSWORD)
    assert terminal.end() == 1
    assert "its host key was not accepted" in terminal.shown
    assert "check the user name" in terminal.shown
    assert re.search(TABLE_ROW, terminal.shown)


@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGTERM"])
@pytest.mark.parametrize("prompt", ["host key", "password", "jump host's password"])
def test_an_interrupt_at_a_prompt_leaves_the_terminal_as_it_was(tmp_path, server, prompt, ending):
    if prompt.startswith("jump"):
        with server.config.open("a") as config:
            config.write("Host a b\nProxyJump jump\n")
    terminal = Terminal(tmp_path, server, *KEMRIG, *QUICK, "--host=a", "--host=b")
    terminal.await_prompt(HOST_KEY_PROMPT)
    if prompt != "host key":
        terminal.child.sendline("yes")
        terminal.await_prompt(PASSWORD_PROMPT)
        assert not terminal.child.getecho()
    if ending == "Ctrl-C":
        terminal.child.sendintr()
    else:
        shell = terminal.child.pid
        os.kill(int(Path(f"/proc/{shell}/task/{shell}/children").read_text()), signal.SIGTERM)
    assert terminal.end() == 130
