"""Child processes: always with a deadline, and never outliving the call that started them."""

import contextlib
import contextvars
import os
import select
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from kemrig.core.capture import Capture
from kemrig.core.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")

MESSAGE_BYTES = 1 << 20  # of standard error
CANCEL_POLL = 0.1  # seconds that a long wait may go without `check_cancelled`

# Held to start a child, and to write a program. A child that is just starting has all our files
# open, and Linux will not run one that is open for writing.
starting = threading.Lock()


class Cancelled(BaseException):
    """Ends a worker thread whose caller has gone. Nobody sees it."""


@dataclass
class _Scope:
    """What one call has started. Its worker threads inherit it."""

    groups: set[int] = field(default_factory=set)  # of processes
    pools: list[ThreadPoolExecutor] = field(default_factory=list)
    cancelled: bool = False


_WHOLE_PROGRAM = _Scope()
_scope = contextvars.ContextVar("scope", default=_WHOLE_PROGRAM)


@contextlib.contextmanager
def supervised() -> Iterator[None]:
    """However the block ends, the processes and threads that it started have ended too.
    Those of any other thread's block are left alone."""
    scope = _Scope()
    token = _scope.set(scope)
    try:
        yield
    finally:
        try:
            with starting:
                scope.cancelled = True
                kill_all()
            for pool in scope.pools:
                pool.shutdown(cancel_futures=True)
        finally:
            _scope.reset(token)


def check_cancelled() -> None:
    """Whatever waits for long, other than in `run`, calls this as it waits."""
    if _scope.get().cancelled:
        raise Cancelled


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
    whole: bool = False,
) -> Finished:
    """Run a command. At the deadline, kill it with its children and return its output so far.
    Each of a runner's records renews the time, so that a long job of slow calls is no hang.
    Output beyond reason is thinned out, as Capture describes, unless it is data that is
    wanted `whole`."""
    pipe, groups = subprocess.PIPE, _scope.get().groups
    try:
        with starting:
            check_cancelled()
            child = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=cwd,
                env=env,
                start_new_session=True,
            )
            groups.add(child.pid)
    except OSError as error:
        raise UsageError(
            f"cannot run {command[0]}: {error.strerror}", "install it, or put it on PATH"
        ) from None
    stdout = Capture(whole=sys.maxsize) if whole else Capture()
    stderr = Capture(whole=MESSAGE_BYTES, most=MESSAGE_BYTES)
    ended = False
    with child:
        try:
            ended = _communicate(child, stdin, stdout, stderr, timeout)
        finally:
            if not ended:
                _kill(child.pid)
            groups.discard(child.pid)
    check_cancelled()  # then we killed it, and its ending says nothing
    status = child.returncode if ended else -signal.SIGKILL
    return Finished(status, stdout.content(), stderr.content(), timed_out=not ended)


def _communicate(
    child: subprocess.Popen[bytes], stdin: bytes, stdout: Capture, stderr: Capture, timeout: float
) -> bool:
    """As Popen.communicate, which keeps all that it reads. Returns whether the child ended."""
    assert child.stdin and child.stdout and child.stderr
    unsent, deadline = memoryview(stdin), time.monotonic() + timeout
    with selectors.DefaultSelector() as pipes:
        pipes.register(child.stdin, selectors.EVENT_WRITE)
        pipes.register(child.stdout, selectors.EVENT_READ, stdout)
        pipes.register(child.stderr, selectors.EVENT_READ, stderr)
        while pipes.get_map():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            for pipe, _ in pipes.select(left):
                if pipe.fileobj is child.stdin:
                    unsent = _send_some(pipe.fd, unsent)
                    if not unsent:
                        pipes.unregister(child.stdin)
                        child.stdin.close()
                elif chunk := os.read(pipe.fd, 1 << 16):
                    pipe.data.feed(chunk)
                    if pipe.data is stdout and stdout.shows_progress(chunk):
                        deadline = time.monotonic() + timeout
                else:
                    pipes.unregister(pipe.fileobj)
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(max(0, deadline - time.monotonic()))
    return child.returncode is not None


def _send_some(descriptor: int, unsent: memoryview) -> memoryview:
    """Returns what is left to send. A writable pipe takes PIPE_BUF bytes without blocking."""
    try:
        return unsent[os.write(descriptor, unsent[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return unsent[:0]


def _kill(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS, if all are zombies
        os.killpg(group, signal.SIGKILL)


def kill_all() -> None:
    """Those of the enclosing `supervised` block, or else those started outside any."""
    for group in list(_scope.get().groups):
        _kill(group)


def parallel(
    work: Callable[[T], R], items: Iterable[T], workers: int | None = None
) -> Iterator[tuple[T, R]]:
    """Yield each item with its result, as they finish. An interrupt does not wait for the rest:
    `supervised` does, once the platforms that they may be waiting on are closed."""
    pool = ThreadPoolExecutor(workers or os.cpu_count())
    _scope.get().pools.append(pool)
    try:
        futures = {pool.submit(contextvars.copy_context().run, work, item): item for item in items}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
