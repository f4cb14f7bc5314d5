"""This machine."""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from kemrig import compilers, process
from kemrig.model import Compiler
from kemrig.platforms import probe
from kemrig.platforms.base import Conditions, Observe, Platform, Transcript
from kemrig.platforms.exits import transcript_of
from kemrig.platforms.waiting import wait_for_lock


def _ask_shell(script: str) -> dict[str, str]:
    return probe.answers(process.run(["sh"], timeout=60, stdin=script.encode()).text)


class Native(Platform):
    name = "native"

    def open(self) -> None:
        facts = _ask_shell(probe.MACHINE_SCRIPT)
        self.machine = probe.machine_from(facts)
        self.core = int(facts.get("core", 0))
        self.default_compiler = next(filter(shutil.which, ("gcc", "clang")), "zig")
        pmu = ["kperf" if self.machine.system == "Darwin" else "perf"]
        if self.machine.arch == "aarch64":
            self.counters = ("pmccntr", *pmu, "clock")
        else:
            self.counters = (*pmu, "tsc", "clock")

    def compiler(self, name: str) -> Compiler:
        return compilers.resolve(name, self.machine.arch, "hosted", self.machine.system)

    def execute(self, image: Path, job: bytes, timeout: float, observe: Observe) -> Transcript:
        return transcript_of(process.run([image], timeout, job))

    def conditions(self) -> Conditions:
        return probe.conditions_from(_ask_shell(probe.conditions_script(self.core)), self.machine)

    @contextlib.contextmanager
    def exclusive(self, timeout: float) -> Iterator[None]:
        lock = os.open(probe.LOCK_FILE if self.machine.system == "Linux" else "/", os.O_RDONLY)

        def take() -> bool:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            return False

        try:
            wait_for_lock(self.name, take, timeout)
            yield
        finally:
            os.close(lock)
