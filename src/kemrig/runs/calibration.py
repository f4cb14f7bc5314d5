"""Pairs a board's cycles with the estimator's, for the same code."""

from collections.abc import Iterator
from dataclasses import dataclass

from kemrig.core.errors import UsageError
from kemrig.core.values import Origin
from kemrig.runs.same_inputs import on_shared_inputs
from kemrig.runs.statistics import summarise
from kemrig.runs.store import Measurement, Run


@dataclass(frozen=True)
class Pair:
    group: str  # errors are summarised by group
    label: str
    measured: float
    estimated: float

    @property
    def error(self) -> float:
        return self.estimated / self.measured - 1


@dataclass(frozen=True)
class Calibration:
    pairs: list[Pair]
    notes: list[str]  # where the figures came from


def _cycles(run: Run, origin: Origin, position: str, hint: str) -> list[Measurement]:
    found = [m for m in run.measurements if (m.origin, m.unit) == (origin, "cycles") and m.timings]
    if not found:
        raise UsageError(f"the {position} run holds no {origin} cycles", hint)
    return found


def _code(m: Measurement) -> tuple[object, ...]:
    compiler = m.compiler
    built = compiler.version, compiler.opt, compiler.lto
    return m.scheme, m.variant, m.hardware.arch, m.source_hash, built


def _pairs(board: Measurement, model: Measurement) -> Iterator[Pair]:
    estimates = {timing.operation: timing for timing in model.timings}
    for timing in (each for each in board.timings if each.operation in estimates):
        both = [timing, estimates[timing.operation]]
        if all(side.by_input for side in both):
            both = on_shared_inputs(*both)
        measured, estimated = (summarise(side).typical for side in both)
        if measured and estimated:
            label = f"{board.scheme}/{board.variant} {timing.operation}, {board.compiler}"
            yield Pair(f"{timing.kind}s on {board.platform}", label, measured, estimated)


def _notes(board: Measurement, model: Measurement) -> Iterator[str]:
    hardware = board.hardware
    yield f"Measured on {hardware.cpu}, {hardware.board}; counter {board.counter}"
    yield f"Estimated by {model.platform}, a {model.hardware.cpu}"
    if model.hardware.cpu.partition(" model")[0] not in hardware.cpu:
        yield f"The model is not of a {hardware.cpu}, so these errors do not judge it"
    if board.compiler.flags != model.compiler.flags:
        yield f"The flags differ: {board.compiler.flags}, against {model.compiler.flags}"
    if hardware.throttled:
        yield f"{board.platform} was throttled"


def of_runs(measured: Run, estimated: Run) -> Calibration:
    boards = _cycles(
        measured,
        "measured",
        "first",
        "name a run from a board with a cycle counter, then a model's",
    )
    models = _cycles(estimated, "estimated", "second", "make one with `kemrig bench -p emu-a72`")
    by_code = {_code(model): model for model in models}
    pairs: list[Pair] = []
    notes: list[str] = []
    for board in boards:
        if model := by_code.get(_code(board)):
            pairs += _pairs(board, model)
            notes += _notes(board, model)
        else:
            notes.append(f"Left out {board.scheme}/{board.variant}, {board.compiler}: no estimate")
    if not pairs:
        raise UsageError(
            "the two runs have no build in common",
            "benchmark the same sources with the same --cc and -o on both platforms",
        )
    return Calibration(pairs, list(dict.fromkeys(notes)))
