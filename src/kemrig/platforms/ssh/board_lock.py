"""A board's lock, held by its lasting shell, so that it ends with the connection."""

import contextlib
import functools
import shlex
import tempfile
from pathlib import Path

from kemrig.building import compilers
from kemrig.core import process
from kemrig.core.errors import BuildError, TargetError
from kemrig.platforms import probe
from kemrig.platforms.ssh.openssh import Connection
from kemrig.platforms.waiting import LOCK_FILE, MachineLock, Part

_LINUX_EAGAIN = 11
_DESCRIPTORS = {"queue": 8, "lock": 9}
_PATHS = {"queue": '"$(dirname "$lock")"', "lock": '"$lock"'}


@functools.cache
def flock_program(arch: str) -> bytes:
    """flock.c, which the board needs as $home/flock."""
    tools = compilers.resolve("zig", arch, "static").variables
    source = str(Path(__file__).with_name("flock.c"))
    with tempfile.TemporaryDirectory() as directory:
        for command in (
            [*shlex.split(tools["CC"]), "-O1", "-fno-stack-protector", "-c", source, "-oflock.o"],
            [*shlex.split(tools["LINK"]), "flock.o", "-o", "flock"],
        ):
            done = process.run(command, timeout=120, cwd=Path(directory))
            if done.status:
                raise BuildError(f"cannot build {source}: {done.messages}", "reinstall kemrig")
        return Path(directory, "flock").read_bytes()


class BoardLock(MachineLock):
    def __init__(self, name: str, ssh: Connection) -> None:
        super().__init__(name)
        self._ssh = ssh

    def _take(self, part: Part, mode: int) -> bool:
        descriptor = _DESCRIPTORS[part]
        script = (
            f"lock=${{KEMRIG_LOCK_FILE:-{LOCK_FILE}}}\n"
            f'command exec {descriptor}<{_PATHS[part]} && echo {descriptor}{mode} | "$home/flock"\n'
            "echo kemrig.errno=$?"
        )
        code = int(probe.answers(self._ssh.tell(script))["errno"])
        if code not in (0, _LINUX_EAGAIN):
            raise TargetError(
                f"cannot lock {self.name} (status {code})",
                f"check that {LOCK_FILE}, or KEMRIG_LOCK_FILE if it is set there, can be read",
            )
        return code == 0

    def _release(self, part: Part) -> None:
        with contextlib.suppress(TargetError):  # a lost connection has released it already
            self._ssh.tell(f"exec {_DESCRIPTORS[part]}<&-")
