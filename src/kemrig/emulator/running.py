"""Runs an image as a guest on a core, under an observer and a deadline."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar, get_args

import unicorn

from kemrig.core import process
from kemrig.core.errors import UsageError, unknown_name
from kemrig.emulator import comparisons, coverage, divergence, library
from kemrig.emulator.aarch64.instruction_set import AArch64, AArch64WithExtensions
from kemrig.emulator.annotator import Annotator
from kemrig.emulator.cores import default_core
from kemrig.emulator.cores.core import Core
from kemrig.emulator.guest import Guest
from kemrig.emulator.instruction_set import InstructionSet
from kemrig.emulator.memory import Memory
from kemrig.emulator.observers import AlignmentChecker, Digester, Logger, Observer, Profiler, Timer
from kemrig.emulator.results import Divergence, Execution, Observe, Site
from kemrig.emulator.rewinding import Rewinder
from kemrig.emulator.symbols import Symbols
from kemrig.emulator.taint.tracker import Tracker
from kemrig.emulator.thumb.instruction_set import Thumb

_INSTRUCTION_SETS: dict[str, type[InstructionSet]] = {"aarch64": AArch64, "thumb": Thumb}
_Result = TypeVar("_Result")


def execute(
    image: Path,
    stdin: bytes,
    timeout: float,
    observe: Observe = "nothing",
    parameters: Mapping[str, int] | None = None,
    core: Core | None = None,
) -> Execution:
    """Runs the image to its exit, a fault or the timeout.

    `core` defaults to the first for the image's instruction set. `parameters` overrides its own.
    """
    memory = Memory(image)
    isa = _instruction_set(image, memory, core)
    observer = _observer(observe, isa, parameters or {}, image, memory)
    guest = Guest(isa, image, memory, stdin, observer)
    if recorder := coverage.recorder_of(image):
        on_block = library.load(isa.core.pipeline).on_block
        guest.watch(unicorn.UC_HOOK_BLOCK, on_block, recorder.hook_state(memory.code))
    return _supervise(guest.run, [guest], timeout)


def follow_secrets(image: Path, stdin: bytes, timeout: float) -> tuple[Execution, list[Site]]:
    """Runs the image, and finds where the bytes that it marks as secret reach its timing.

    AArch64 code may use any extension that Unicorn has.
    """
    memory = Memory(image)
    isa = _with_every_extension(image, memory)
    tracker = Tracker(library.load(isa.core.pipeline), memory)
    guest = Guest(isa, image, memory, stdin, Observer())
    guest.watch(unicorn.UC_HOOK_CODE, tracker.hook, tracker.state)
    return _supervise(guest.run, [guest], timeout), tracker.sites()


def compared_bytes(
    image: Path, stdin: bytes, timeout: float, values: Sequence[bytes], output: bytes
) -> list[set[int]]:
    """For each value, the bytes that the first span is shown to compare with a copy of its own.

    `output` is what it leaves in memory when they match. After the timeout, no more are shown.
    """
    memory = Memory(image)
    call = Rewinder(_with_every_extension(image, memory), image, memory, stdin)
    return _supervise(lambda: comparisons.compared_bytes(call, values, output), [call], timeout)


def first_divergence(
    image: Path, stdin: bytes, timeout: float, span_a: int, span_b: int, core: Core | None = None
) -> Divergence:
    """Where two spans, counted from 0, first differ. Raises TargetError if they do not."""
    spans = (span_a, span_b)
    loggers = [Logger(span) for span in spans]
    isa = _instruction_set(image, Memory(image), core)
    guests = [Guest(isa, image, Memory(image), stdin, logger) for logger in loggers]
    a, b = map(divergence.events, guests, loggers, spans)
    return _supervise(lambda: divergence.find(a, b, Symbols(image)), guests, timeout)


def _instruction_set(image: Path, memory: Memory, core: Core | None) -> InstructionSet:
    core = core or default_core(memory.instruction_set)
    if core.instruction_set != memory.instruction_set:
        raise UsageError(
            f"{image} is {memory.instruction_set} code, which the {core.name} cannot run",
            "choose another core, or none",
        )
    return _INSTRUCTION_SETS[memory.instruction_set](core)


def _with_every_extension(image: Path, memory: Memory) -> InstructionSet:
    isa = _instruction_set(image, memory, None)
    return AArch64WithExtensions(isa.core) if isinstance(isa, AArch64) else isa


def _observer(
    observe: Observe, isa: InstructionSet, overrides: Mapping[str, int], image: Path, memory: Memory
) -> Observer:
    fixed = isa.core.settings(overrides)

    def settings() -> list[int]:
        return [*fixed, *isa.core.placement(overrides, memory)]

    model, pipes = library.load(isa.core.pipeline), isa.core.pipe_names
    if observe == "unchecked":
        return Observer()
    if observe == "nothing":
        return AlignmentChecker() if isa.checks_alignment else Observer()
    if observe == "timing":
        return Timer(model, settings, pipes)
    if observe == "profile":
        return Profiler(model, settings, pipes, Symbols(image), memory.code)
    if observe == "annotation":
        return Annotator(model, settings, isa.core, Symbols(image), memory.code)
    if observe == "trace":
        return Digester()
    raise unknown_name("observation", observe, get_args(Observe))


def _supervise(work: Callable[[], _Result], guests: Sequence[Guest], timeout: float) -> _Result:
    """Works in a second thread, so that this one can take Ctrl-C and keep the deadline.

    An emulator is far slower than a processor, so each call that returns renews the time."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            deadline, calls = time.monotonic() + timeout, 0
            while not future.done() and (left := deadline - time.monotonic()) > 0:
                process.check_cancelled()
                wait([future], min(left, process.CANCEL_POLL))
                if (returned := sum(len(guest.spans) for guest in guests)) > calls:
                    deadline, calls = time.monotonic() + timeout, returned
        finally:
            while not future.done():
                for guest in guests:
                    guest.interrupt()
                wait([future], 0.01)
        return future.result()
