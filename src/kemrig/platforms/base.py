"""What every platform offers."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kemrig.building import compilers, make
from kemrig.core.process import Finished
from kemrig.core.values import Compiler, Machine, Variant
from kemrig.emulator.cores import AARCH64_CORES
from kemrig.emulator.results import Observe as Observe
from kemrig.emulator.results import Span
from kemrig.platforms.waiting import THIS_MACHINE

OPTIONAL_FEATURES = frozenset({"aes", "sha3", "sha512"})
# Those that common/ has code for.
_X86_FEATURES = frozenset({"aes", "avx2", "avx512vl", "bmi1", "bmi2"})


@dataclass(frozen=True)
class Transcript:
    """What one execution of a runner printed, and how it ended."""

    stdout: bytes
    failure: str | None = None
    timed_out: bool = False
    spans: Sequence[Span] = ()


@dataclass(frozen=True)
class Conditions:
    """The state of a machine that bears on its timings."""

    governor: str | None = None
    clock_mhz: int | None = None
    temperature_c: float | None = None
    throttled: bool | None = None  # None if the machine cannot tell
    throttle_history: str = ""  # changes whenever throttling has happened


class Platform(ABC):
    """Somewhere a runner executes. Knows nothing about KEMs."""

    name: str
    machine: Machine  # known once open
    counters: tuple[str, ...] = ()  # in order of preference; none if it cannot time
    chosen_counter = "auto"
    core: int | None = None
    default_compiler = "zig"
    is_board = False
    notes: tuple[str, ...] = ()  # what a reader of its figures should know
    deterministic = False  # samples differ only by their inputs

    def open(self) -> None:  # noqa: B027
        """Connect, and learn the machine."""

    def close(self) -> None:  # noqa: B027
        """Leave nothing behind. Safe to call at any time."""

    @property
    def selector(self) -> list[str]:
        """The arguments that choose this platform."""
        return ["-p", self.name]

    @property
    def board(self) -> str | None:
        """What a checkout of pqm4 or pqax would call it."""
        return self.name

    @property
    def features(self) -> frozenset[str]:
        """The optional instructions that builds may use."""
        return (
            self.machine.features & OPTIONAL_FEATURES
            if self.machine.arch == "aarch64"
            else frozenset()
        )

    @property
    def processor(self) -> frozenset[str]:
        """The architecture, and on x86 the features that our primitives can use."""
        if self.machine.arch == "x86_64":
            return (self.machine.features & _X86_FEATURES) | {"x86_64"}
        return frozenset({self.machine.arch})

    @property
    def arch_flags(self) -> str:
        if self.machine.arch != "aarch64":
            return ""
        for core in AARCH64_CORES:  # a board gets the same build as its model
            if (
                core.name in self.machine.cpu
                and self.features == core.extensions & OPTIONAL_FEATURES
            ):
                return core.flags
        if self.features & {"sha3", "sha512"}:
            if "aes" in self.features:
                return "-march=armv8.2-a+sha3+crypto"
            return "-march=armv8.2-a+sha3"
        if "aes" in self.features:
            return "-march=armv8-a+crypto"
        return "-march=armv8-a"

    def compiler(self, name: str) -> Compiler:
        return compilers.resolve(name, self.machine.arch, "static")

    def make(
        self, build_tree: Path, variant: Variant, arguments: list[str], timeout: float
    ) -> tuple[Finished, Path]:
        """Run Make, and return the local directory that its paths are relative to."""
        return make.run(build_tree, arguments, timeout), build_tree

    @abstractmethod
    def execute(self, image: Path, job: bytes, timeout: float, observe: Observe) -> Transcript: ...

    def conditions(self) -> Conditions:
        return Conditions()

    def reserved(self) -> contextlib.AbstractContextManager[object]:
        """Keeps other threads off a machine that holds one image at a time."""
        return contextlib.nullcontext()

    # Whatever loads a machine does so within one of the next three, which must not be nested.

    def building(self, timeout: float) -> contextlib.AbstractContextManager[object]:
        """Keeps every other kemrig from timing on the machine that builds."""
        return THIS_MACHINE.shared(timeout)

    def shared(self, timeout: float) -> contextlib.AbstractContextManager[object]:
        """Keeps every other kemrig from timing on the machine that executes."""
        return contextlib.nullcontext() if self.is_board else THIS_MACHINE.shared(timeout)

    def exclusive(self, timeout: float) -> contextlib.AbstractContextManager[object]:
        """For timing: keeps every other kemrig off the machine. An emulator needs no quiet."""
        return self.shared(timeout)
