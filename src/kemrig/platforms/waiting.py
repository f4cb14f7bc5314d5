"""A machine's lock. Work that only loads the machine shares it; timing holds it alone.

It is a flock on a file. A second flock, on that file's directory, is the queue: whoever waits for
the lock holds the queue, so that neither a stream of tests nor one of timings starves the other.
"""

import contextlib
import fcntl
import logging
import os
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from kemrig.core import process
from kemrig.core.errors import TargetError

log = logging.getLogger(__name__)

Part = Literal["queue", "lock"]

# Every user can open it, the kernel releases it when the holder dies, and it leaves nothing behind.
LOCK_FILE = "/proc/cpuinfo"
_MACOS_LOCK_FILE = "/usr/bin/true"
_WORTH_MENTIONING = 1  # seconds of waiting


class Locked(TargetError):
    """Another kemrig kept the machine for longer than we would wait."""


class MachineLock(ABC):
    """One hold on the machine serves all of this process's threads."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._entering = threading.Lock()
        self._counting = threading.Lock()
        self._holders = 0
        self._mode = fcntl.LOCK_SH

    @abstractmethod
    def _take(self, part: Part, mode: int) -> bool:
        """Without waiting."""

    @abstractmethod
    def _release(self, part: Part) -> None: ...

    def shared(self, timeout: float) -> contextlib.AbstractContextManager[None]:
        return self._held(fcntl.LOCK_SH, timeout)

    def exclusive(self, timeout: float) -> contextlib.AbstractContextManager[None]:
        return self._held(fcntl.LOCK_EX, timeout)

    @contextlib.contextmanager
    def _held(self, mode: int, timeout: float) -> Iterator[None]:
        """A thread must not nest these: it would queue behind those who wait for it."""
        started = time.monotonic()
        with self._entering:
            self._wait(lambda: self._take("queue", fcntl.LOCK_EX), started, timeout)
            try:
                self._wait(lambda: self._join(mode), started, timeout)
            finally:
                self._release("queue")
        try:
            yield
        finally:
            with self._counting:
                self._holders -= 1
                if not self._holders:
                    self._release("lock")

    def _join(self, mode: int) -> bool:
        with self._counting:
            if self._holders:
                admitted = mode == self._mode == fcntl.LOCK_SH
            else:
                admitted = self._take("lock", mode)
            if admitted:
                self._holders += 1
                self._mode = mode
            return admitted

    def _wait(self, succeeds: Callable[[], bool], started: float, timeout: float) -> None:
        mentioned = False
        while not succeeds():
            process.check_cancelled()
            waited = time.monotonic() - started
            if waited > timeout:
                raise Locked(
                    f"{self.name} is locked: another kemrig is still at work there",
                    "try again when it has finished, or wait longer with --timeout",
                )
            if waited > _WORTH_MENTIONING and not mentioned:
                log.warning(
                    "%s is busy with another kemrig; waiting up to %g s", self.name, timeout
                )
                mentioned = True
            time.sleep(0.2 if mentioned else 0.02)


class LocalLock(MachineLock):
    def __init__(self) -> None:
        super().__init__("this machine")
        self._descriptors: dict[Part, int] = {}

    def _take(self, part: Part, mode: int) -> bool:
        default = LOCK_FILE if sys.platform == "linux" else _MACOS_LOCK_FILE
        path = Path(os.environ.get("KEMRIG_LOCK_FILE") or default)
        descriptor = os.open(path if part == "lock" else path.parent, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return False
        self._descriptors[part] = descriptor
        return True

    def _release(self, part: Part) -> None:
        os.close(self._descriptors.pop(part))


THIS_MACHINE = LocalLock()
