"""A real OpenSSH server on loopback, and a client configuration that reaches only it."""

import contextlib
import getpass
import os
import shutil
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
needs_sshd = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="needs sshd and ssh")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def make_key(path):
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def client_config(directory, port, user, checking="yes"):
    """Every host name leads to the port on loopback."""
    path = directory / f"ssh_config-{user}"
    path.write_text(
        f"HostName 127.0.0.1\nPort {port}\nUser {user}\nIdentityFile {directory}/key\n"
        f"IdentitiesOnly yes\nUserKnownHostsFile {directory}/known_hosts\n"
        f"StrictHostKeyChecking {checking}\n"
    )
    return path


@dataclass
class Server:
    directory: Path
    port: int
    host_key: str  # the public key's line
    config: Path  # for ssh -F
    process: subprocess.Popen

    @property
    def tmp(self):
        """The sessions' TMPDIR."""
        return self.directory / "tmp"

    @property
    def bin(self):
        """First on the sessions' PATH."""
        return self.directory / "bin"

    def signal_sessions(self, number):
        """Signal the sshd processes that serve connections, and not the programs under them."""
        pending = [self.process.pid]
        while pending:
            pid = pending.pop()
            with contextlib.suppress(OSError):
                pending += map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
                if pid != self.process.pid and Path(f"/proc/{pid}/comm").read_text()[:4] == "sshd":
                    os.kill(pid, number)


@contextlib.contextmanager
def sshd(directory, *settings):
    """Serves the current user. `settings` are more lines for sshd_config."""
    port = free_port()
    for name in ("tmp", "bin"):
        (directory / name).mkdir(parents=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    host_key = make_key(directory / "host_key")
    (directory / "authorized_keys").write_text(make_key(directory / "key"))
    (directory / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key}")
    lines = [
        f"ListenAddress 127.0.0.1:{port}",
        f"HostKey {directory}/host_key",
        f"AuthorizedKeysFile {directory}/authorized_keys",
        f"SetEnv TMPDIR={directory}/tmp PATH={directory}/bin:/usr/bin:/bin HOME={directory}",
        *("PidFile none", "StrictModes no", "UsePAM no", "PasswordAuthentication no", *settings),
    ]
    (directory / "sshd_config").write_text("\n".join([*lines, ""]))
    log = directory / "sshd.log"
    process = subprocess.Popen([SSHD, "-D", "-f", directory / "sshd_config", "-E", log])
    config = client_config(directory, port, getpass.getuser())
    server = Server(directory, port, host_key, config, process)
    try:
        wait_until(lambda: log.exists() and "Server listening" in log.read_text())
        yield server
    finally:
        server.signal_sessions(signal.SIGKILL)
        process.terminate()
        process.wait()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
