"""Run a static AArch64 or Cortex-M4 image under Unicorn, and time or trace the spans that it marks.

The image marks them with `svc #0`, x8 = 0x4b00, and in x0: 1 to begin a span, 2 to end it, or 3
to read the model's cycle count into x0. Thumb uses r12 and r0.
Every function here may run in several threads at once.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar, get_args

from kemrig.core.errors import unknown_name
from kemrig.emulator import divergence, library
from kemrig.emulator.a72.parameters import PARAMETERS
from kemrig.emulator.a72.processor import CortexA72
from kemrig.emulator.m4.processor import CortexM4
from kemrig.emulator.machine import Machine
from kemrig.emulator.memory import Memory
from kemrig.emulator.observers import AlignmentChecker, Digester, Logger, Observer, Profiler, Timer
from kemrig.emulator.processor import Processor
from kemrig.emulator.results import Divergence, Execution, Node, Observe, Span
from kemrig.emulator.symbols import Location, Symbols

__all__ = [
    "PARAMETERS",
    "Divergence",
    "Execution",
    "Location",
    "Node",
    "Observe",
    "Span",
    "Symbols",
    "execute",
    "first_divergence",
]

_Result = TypeVar("_Result")


def execute(
    image: Path,
    stdin: bytes,
    timeout: float,
    observe: Observe = "nothing",
    parameters: Mapping[str, int] | None = None,
) -> Execution:
    """Runs the image to its exit, a fault or the timeout. `parameters` overrides PARAMETERS."""
    memory = Memory(image)
    cpu = _processor(memory)
    observer = _observer(observe, cpu.settings(parameters or {}), image, memory)
    machine = Machine(cpu, image, memory, stdin, observer)

    def run() -> Execution:
        while machine.running:
            machine.advance()
        return machine.result()

    return _supervise(run, [machine], timeout)


def first_divergence(
    image: Path, stdin: bytes, timeout: float, span_a: int, span_b: int
) -> Divergence:
    """Where two spans, counted from 0, first differ. Raises TargetError if they do not."""
    spans = (span_a, span_b)
    loggers = [Logger(span) for span in spans]
    cpu = _processor(Memory(image))
    machines = [Machine(cpu, image, Memory(image), stdin, logger) for logger in loggers]
    a, b = map(divergence.events, machines, loggers, spans)
    return _supervise(lambda: divergence.find(a, b, Symbols(image)), machines, timeout)


def _processor(memory: Memory) -> Processor:
    return CortexM4() if memory.is_thumb else CortexA72()


def _observer(observe: Observe, values: Sequence[int], image: Path, memory: Memory) -> Observer:
    cpu = _processor(memory)
    if observe == "nothing":
        return AlignmentChecker() if cpu.checks_alignment else Observer()
    if observe == "timing":
        return Timer(library.load(cpu.name), values, cpu.pipes)
    if observe == "profile":
        return Profiler(library.load(cpu.name), values, cpu.pipes, Symbols(image), memory.code)
    if observe == "trace":
        return Digester()
    raise unknown_name("observation", observe, get_args(Observe))


def _supervise(work: Callable[[], _Result], machines: Sequence[Machine], timeout: float) -> _Result:
    """Works in a second thread, so that this one can take Ctrl-C and keep the deadline."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            wait([future], timeout)
        finally:
            while not future.done():
                for machine in machines:
                    machine.interrupt()
                wait([future], 0.01)
        return future.result()
