"""Measures two revisions together: each cell of the new one beside its twin of the old."""

import contextlib
import logging
from dataclasses import dataclass, field, replace

from kemrig import primitives
from kemrig.building.build import build
from kemrig.building.identity import same_program
from kemrig.core import process
from kemrig.core.errors import DoesNotFit, TargetError
from kemrig.core.values import Counter
from kemrig.core.workspace import Workspace
from kemrig.measuring.alternating import sample_paired
from kemrig.measuring.assembly import Built, measurement
from kemrig.measuring.memory_use import MemoryUse
from kemrig.measuring.preparing import chosen_counter, prepared
from kemrig.measuring.request import Request
from kemrig.measuring.sampling import Sampler
from kemrig.measuring.shortfall import Shortfall, costing_only
from kemrig.plan import Cell, Plan
from kemrig.platforms.base import Conditions
from kemrig.runner.protocol import RunnerFailed
from kemrig.runs.grouping import grouped
from kemrig.runs.store import Measurement

log = logging.getLogger(__name__)

# Otherwise a change to one function moves all that follow it across cache lines, and that alone
# can change a loop's speed by more than any threshold. Code sizes do not count the padding.
_ALIGNED = "-falign-functions=64"


@dataclass
class Half:
    """What was found out about one cell."""

    cell: Cell
    shortfall: Shortfall = field(default_factory=Shortfall)
    built: Built | None = None
    sampler: Sampler | None = None
    memory: MemoryUse = field(default_factory=MemoryUse)
    measurement: Measurement | None = None


@dataclass
class Pair:
    """One variant, platform and way of building. A revision may lack it."""

    old: Half | None
    new: Half | None
    identical: bool = False  # then it is not timed

    @property
    def halves(self) -> list[Half]:
        return [half for half in (self.old, self.new) if half]


def built_pairs(plan: Plan, old: Workspace, timeout: float) -> list[Pair]:
    def key(cell: Cell) -> object:
        compiler = cell.config.compiler if plan.selection.compilers else None  # or it may be GCC
        return str(cell.variant), cell.platform, compiler, cell.config.opt, cell.config.lto

    pairs = []
    for cells in grouped(plan.cells, key).values():
        halves = {cell.variant.workspace is old: Half(_steadied(cell)) for cell in cells}
        pairs.append(Pair(halves.get(True), halves.get(False)))
    everything = [half for pair in pairs for half in pair.halves]
    for platform, group in grouped(everything, lambda half: half.cell.platform).items():
        with platform.building(timeout):
            list(process.parallel(_build, group))
    for pair in pairs:
        if pair.old and pair.new and pair.old.built and pair.new.built:
            pair.identical = same_program(pair.old.built.image, pair.new.built.image)
    return pairs


def _steadied(cell: Cell) -> Cell:
    if cell.platform.deterministic or "-falign-functions" in cell.config.cflags:
        return cell
    cflags = f"{cell.config.cflags} {_ALIGNED}".strip()
    return replace(cell, config=replace(cell.config, cflags=cflags))


def _build(half: Half) -> None:
    cell = half.cell
    with costing_only(cell, half.shortfall):
        half.built = Built(cell, build(cell.variant, cell.config, cell.platform), None)


def measure_pairs(pairs: list[Pair], request: Request, threshold: float | None) -> None:
    """Fills in the halves. One platform at a time, since emulation loads this machine."""
    for platform, group in grouped(pairs, lambda pair: pair.halves[0].cell.platform).items():
        try:
            if counter := _first_counter(group, request):
                for pair in group:
                    with platform.exclusive(request.timeout):
                        _measure(pair, counter, request, threshold)
        except TargetError as error:
            for half in (half for pair in group for half in pair.halves):
                if not half.measurement:
                    half.shortfall.lose_platform([half.cell], error)


def _first_counter(pairs: list[Pair], request: Request) -> Counter | None:
    """Asks the first runner that works. Those before it are not run again."""
    for half in (half for pair in pairs for half in pair.halves):
        if half.built:
            if counter := chosen_counter(half.built, request, half.shortfall):
                return counter
            half.built = None
    return None


def _measure(pair: Pair, counter: Counter, request: Request, chosen: float | None) -> None:
    platform = pair.halves[0].cell.platform
    threshold = primitives.of(pair.halves[0].cell.variant).threshold_or(chosen)
    log.info("checking %s", pair.halves[-1].cell)
    workers = 1 if platform.is_board else None

    def prepare(half: Half) -> None:
        if half.built:
            with costing_only(half.cell, half.shortfall):
                half.sampler, half.memory = prepared(half.built, counter, request)

    list(process.parallel(prepare, pair.halves, workers))
    samplers = [half.sampler for half in pair.halves if half.sampler]
    _keep_timed_rows(samplers, timed=len(samplers) == 2 and not pair.identical)
    seen: list[Conditions] = []
    if samplers and samplers[0].operations:
        if platform.deterministic:
            _sample_exactly(pair, request, threshold, workers)
        else:
            seen = sample_paired((samplers[0], samplers[1]), request.policy, threshold)
    if any(sampler.failure for sampler in samplers):
        _keep_timed_rows(samplers, timed=False)

    for half in pair.halves:
        if half.sampler and half.sampler.failure:
            half.shortfall.fail(half.cell, half.sampler.failure)
        elif half.sampler and half.built:
            conditions = seen or [platform.conditions()]
            half.measurement = measurement(half.built, half.sampler, half.memory, conditions, True)


def _keep_timed_rows(samplers: list[Sampler], timed: bool) -> None:
    """The gated rows that both sides have."""
    for sampler in samplers:
        sampler.operations = [o for o in sampler.operations if timed and o.kind != "stage"]
    names = [{operation.name for operation in sampler.operations} for sampler in samplers]
    for sampler in samplers:
        shared = set.intersection(*names)
        sampler.operations = [o for o in sampler.operations if o.name in shared]


def _take_first_samples(sampler: Sampler) -> None:
    """In one execution, since starting an emulator costs more than a kernel does. If the buffers
    do not fit together, `sample_exactly` takes the rows one by one."""
    if not sampler.rounds and not sampler.runner.primitive.time_varies:
        with contextlib.suppress(DoesNotFit):
            sampler.keep(sampler.time(dict.fromkeys(sampler.operations, 1), seed=1))


def _sample_exactly(pair: Pair, request: Request, threshold: float, workers: int | None) -> None:
    """With the same seed, one sample shows that a row is unchanged. If an operation moved, its
    randomness may now be drawn otherwise, so it gets as many as `kemrig bench` takes."""

    def sample(iterations: int | None) -> None:
        def one(half: Half) -> None:
            assert half.sampler
            try:
                _take_first_samples(half.sampler)
                left_out = half.sampler.sample_exactly(
                    replace(request.policy, iterations=iterations)
                )
            except RunnerFailed as failure:
                half.sampler.failure = failure
            else:
                half.shortfall.skips += [half.cell.too_large(why) for why in left_out]

        list(process.parallel(one, pair.halves, workers))

    if primitives.of(pair.halves[0].cell.variant).time_varies:  # one input may never retry
        sample(None)
        return
    sample(1)
    old, new = (half.sampler for half in pair.halves)
    assert old and new
    if old.failure or new.failure:
        return
    names = {o.name for o in old.operations if o.kind == "operation"} & new.rounds.keys()
    if any(new.rounds[n][0][0] > old.rounds[n][0][0] * (1 + threshold / 2) for n in names):
        sample(None)
