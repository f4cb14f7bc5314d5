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

    @property
    def lock(self):
        """The sessions' KEMRIG_LOCK_FILE: each server stands for a machine of its own."""
        return self.directory / "lock"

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
def sshd(directory, *settings, wrapper=()):
    """Serves the current user. `settings` are more lines for sshd_config, and win."""
    port = free_port()
    for name in ("tmp", "bin"):
        (directory / name).mkdir(parents=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    (directory / "lock").touch()
    host_key = make_key(directory / "host_key")
    (directory / "authorized_keys").write_text(make_key(directory / "key"))
    (directory / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key}")
    lines = [
        f"ListenAddress 127.0.0.1:{port}",
        f"HostKey {directory}/host_key",
        f"AuthorizedKeysFile {directory}/authorized_keys",
        f"SetEnv TMPDIR={directory}/tmp PATH={directory}/bin:/usr/bin:/bin HOME={directory} "
        f"KEMRIG_LOCK_FILE={directory}/lock",
        *(*settings, "PidFile none", "StrictModes no", "UsePAM no", "PasswordAuthentication no"),
    ]
    (directory / "sshd_config").write_text("\n".join([*lines, ""]))
    log = directory / "sshd.log"
    process = subprocess.Popen([*wrapper, SSHD, "-D", "-f", directory / "sshd_config", "-E", log])
    config = client_config(directory, port, getpass.getuser())
    server = Server(directory, port, host_key, config, process)
    try:
        wait_until(lambda: log.exists() and "Server listening" in log.read_text())
        yield server
    finally:
        server.signal_sessions(signal.SIGKILL)
        process.terminate()
        process.wait()


@contextlib.contextmanager
def password_sshd(directory, password):
    """Takes only that password, and its host key is unknown to the client. It reads a shadow file
    of its own, mounted where only it can see; that takes root."""
    directory.mkdir(parents=True)
    command = ["openssl", "passwd", "-6", password]
    hashed = subprocess.check_output(command, text=True).strip()
    (directory / "shadow").write_text(f"root:{hashed}:19000:0:::::\n")
    mount = 'mount --bind "$0" /etc/shadow && exec "$@"'
    wrapper = ["unshare", "--mount", "sh", "-c", mount, directory / "shadow"]
    settings = ["PasswordAuthentication yes", "PermitRootLogin yes", "PubkeyAuthentication no"]
    with sshd(directory, *settings, "KbdInteractiveAuthentication no", wrapper=wrapper) as server:
        (directory / "known_hosts").write_text("")
        client_config(directory, server.port, "root", checking="ask")
        yield server


def path_with_ssh(directory, config):
    """A PATH whose ssh reads `config`, which stands in for the user's ~/.ssh/config."""
    directory.mkdir()
    (directory / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {config} "$@"\n')
    (directory / "ssh").chmod(0o755)
    return f"{directory}:{os.environ['PATH']}"


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
