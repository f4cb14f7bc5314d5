"""One multiplexed connection through the system's ssh, under the user's own configuration."""

import contextlib
import os
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from kemrig import process
from kemrig.errors import TargetError, UsageError
from kemrig.hosts import Host

_ANSWERED = b"kemrig.answered\n"
_SSH_FAILED = 255
_TIME_TO_TYPE = 120  # a password, or consent to a host key


class Connection:
    """The master runs a shell on the board for as long as it lasts. However the connection ends,
    that shell reads end-of-file and runs its exit trap: that is how the board gets cleaned."""

    def __init__(self, host: Host) -> None:
        if not shutil.which("ssh"):
            raise UsageError("ssh is not installed", "install the package openssh-client")
        self.host = host
        self._private = Path(
            tempfile.mkdtemp(prefix="kemrig-", dir="/tmp")
        )  # sockets' paths are short
        self._errors = self._private / "errors"
        self._turn = threading.Lock()
        self._sessions = threading.Semaphore(4)  # sshd allows ten
        interactive = sys.stdin is not None and sys.stdin.isatty()
        self._patience = 2 * host.connect_timeout + _TIME_TO_TYPE * interactive
        interval = max(1, round(host.connect_timeout / 3))
        options = ["ControlMaster=yes", "ControlPersist=no", "ClearAllForwardings=yes"]
        options += [f"ConnectTimeout={max(1, round(host.connect_timeout))}"]
        options += [f"ServerAliveInterval={interval}", "ServerAliveCountMax=3"]
        options += ["BatchMode=yes"] * (not interactive)
        # Neither signal may end the master, or it could not wait for the clean-up.
        command = ["sh", "-c", 'trap "" INT TERM; exec "$@"', "sh", *self._ssh(options), "sh"]
        with self._errors.open("wb") as errors, process.starting:
            self._master = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, bufsize=0
            )

    def _ssh(self, options: list[str]) -> list[str]:
        host = self.host
        command = ["ssh", "-T", "-S", str(self._private / "socket")]
        for flag, path in (("-F", host.ssh_config), ("-i", host.identity_file)):
            command += [flag, str(Path(path).expanduser())] if path else []
        command += ["-p", str(host.port)] if host.port else []
        command += [f"-o{option}" for option in ("RemoteCommand=none", *options)]
        return [*command, "--", host.host]

    def tell(self, script: str) -> str:
        """Run a quick script in the lasting shell, and return what it printed."""
        assert self._master.stdin and self._master.stdout
        with self._turn:
            with contextlib.suppress(BrokenPipeError, ValueError):
                self._master.stdin.write(f"{script}\necho; echo ".encode() + _ANSWERED)
            output, deadline = b"", time.monotonic() + self._patience
            while not output.endswith(_ANSWERED):
                left = max(0, deadline - time.monotonic())
                if not select.select([self._master.stdout], [], [], left)[0]:
                    self._master.kill()
                    raise self._lost(f"no answer in {self._patience:g} s")
                if not (more := os.read(self._master.stdout.fileno(), 1 << 16)):
                    raise self._lost("the connection closed")
                output += more
            self._patience = 2 * self.host.connect_timeout
            return output.decode(errors="replace")

    def run(self, script: str, timeout: float, stdin: bytes = b"") -> process.Finished:
        """Run a one-line script in a session of its own."""
        # Without a master, ssh would connect afresh. ProxyCommand forbids that.
        ssh = self._ssh(["ControlMaster=no", "ProxyCommand=false", "BatchMode=yes"])
        with self._sessions:
            done = process.run([*ssh, f"sh -c {shlex.quote(script)}"], timeout, stdin)
        if done.status == _SSH_FAILED:
            raise self._lost("the connection was lost")
        return done

    def _lost(self, symptom: str) -> TargetError:
        said = ""
        with contextlib.suppress(OSError):
            said = self._errors.read_text(errors="replace").strip()
        return TargetError(
            f"cannot reach {self.host.host}: {said or symptom}",
            f"check that `ssh {self.host.host}` logs in, and that the board is up",
        )

    def close(self) -> None:
        assert self._master.stdin
        self._master.stdin.close()
        try:
            self._master.wait(min(5, self.host.connect_timeout))
        except subprocess.TimeoutExpired:
            self._master.kill()
            self._master.wait()
        shutil.rmtree(self._private, ignore_errors=True)
