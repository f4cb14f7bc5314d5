"""Child processes: always with a deadline, and never outliving kemrig."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kemrig.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")

_running: set[int] = set()

# Held to start a child, and to write a program. A child that is just starting has all our files
# open, and Linux will not run one that is open for writing.
starting = threading.Lock()


@dataclass(frozen=True)
class Finished:
    status: int  # minus the signal, if one ended it
    stdout: bytes
    stderr: bytes
    timed_out: bool = False

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def messages(self) -> str:
        return self.stderr.decode(errors="replace").strip()


def run(
    command: Sequence[str | Path],
    timeout: float,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Run a command. At the deadline, kill it with its children and return its output so far."""
    pipe = subprocess.PIPE
    try:
        with starting:
            child = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=cwd,
                env=env,
                start_new_session=True,
            )
    except OSError as error:
        raise UsageError(
            f"cannot run {command[0]}: {error.strerror}", "install it, or put it on PATH"
        ) from None
    _running.add(child.pid)
    try:
        stdout, stderr = child.communicate(stdin, timeout)
        return Finished(child.returncode, stdout, stderr)
    except subprocess.TimeoutExpired as late:
        return Finished(-signal.SIGKILL, late.stdout or b"", late.stderr or b"", timed_out=True)
    finally:
        if child.poll() is None:
            _kill(child.pid)
            child.wait()
        _running.discard(child.pid)


def _kill(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def kill_all() -> None:
    for group in list(_running):
        _kill(group)


def parallel(
    work: Callable[[T], R], items: Iterable[T], workers: int | None = None
) -> Iterator[tuple[T, R]]:
    """Yield each item with its result, as they finish. An interrupt does not wait for the rest."""
    pool = ThreadPoolExecutor(workers or os.cpu_count())
    try:
        futures = {pool.submit(work, item): item for item in items}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
