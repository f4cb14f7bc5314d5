"""Where an operation's time goes, function by function. docs/profiling.md explains the method."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from kemrig.building.build import build
from kemrig.core.errors import UsageError, require_known
from kemrig.measuring.profile import annotation, emulated, hooked
from kemrig.measuring.profile.tree import Profile
from kemrig.measuring.request import Request
from kemrig.measuring.round_trip import round_trip
from kemrig.measuring.sampling import Sampler, sample_interleaved
from kemrig.plan import Cell
from kemrig.platforms.base import Observe
from kemrig.platforms.cortex_m.base import BareBoard
from kemrig.primitives.kernels import kernels
from kemrig.primitives.operations import Operation
from kemrig.runner import counters
from kemrig.runner.protocol import Runner
from kemrig.runs.statistics import summarise

log = logging.getLogger(__name__)


def take(cell: Cell, names: Sequence[str], request: Request, annotate: str = "") -> Profile:
    """Profiles the named operations and kernels, or else all operations. On an emulator,
    `annotate` names a function whose instructions are to be listed."""
    return take_together([cell], names, request, annotate)[0]


def take_together(
    cells: Sequence[Cell], names: Sequence[str], request: Request, annotate: str = ""
) -> list[Profile]:
    """Of cells on one platform. Real processors time them in the same rounds, so they compare."""
    platform = cells[0].platform
    if isinstance(platform, BareBoard):
        raise UsageError(f"{platform.name} takes no profiles", "use -p emu-m4")
    with platform.building(request.timeout):
        images = [build(cell.variant, cell.config, platform) for cell in cells]
    runners = [
        Runner.of(cell.variant, platform, image, request.timeout)
        for cell, image in zip(cells, images, strict=True)
    ]
    plain = []
    with platform.shared(request.timeout):
        counter = counters.choose(runners[0], request.counter)
        for cell, runner in zip(cells, runners, strict=True):
            chosen = _chosen(cell, runner, names)
            inputs, _ = round_trip(runner)
            plain.append(Sampler(str(cell.variant), runner, counter, chosen, inputs))
    if counter.origin == "estimated":
        return [_emulated(*both, request, annotate) for both in zip(cells, plain, strict=True)]

    with platform.building(request.timeout):
        twins = [_hooked_twin(*both) for both in zip(cells, plain, strict=True)]
    with platform.exclusive(request.timeout):
        sample_interleaved(platform, [*plain, *twins], request.policy)
    return [_hooked(*each) for each in zip(cells, plain, twins, strict=True)]


def _emulated(cell: Cell, sampler: Sampler, request: Request, annotate: str) -> Profile:
    log.info("profiling %s", cell)
    observe: Observe = "annotation" if annotate else "profile"
    with cell.platform.shared(request.timeout):
        spans = {each: emulated.watch(sampler, each, observe) for each in sampler.operations}
    trees = [emulated.tree(operation, span) for operation, span in spans.items()]
    if not annotate:
        return Profile(cell, sampler.counter, trees)
    tallies = {operation.name: span.tallies for operation, span in spans.items()}
    listings = annotation.listings(sampler.runner.image.path, tallies, annotate)
    return Profile(cell, sampler.counter, trees, listings=listings)


def _hooked_twin(cell: Cell, plain: Sampler) -> hooked.HookedSampler:
    runner = replace(plain.runner, image=hooked.instrumented(cell, plain.runner.image))
    return hooked.HookedSampler(plain.name, runner, plain.counter, plain.operations, plain.inputs)


def _hooked(cell: Cell, plain: Sampler, twin: hooked.HookedSampler) -> Profile:
    if failure := plain.failure or twin.failure:
        raise failure
    return Profile(
        cell,
        plain.counter,
        [twin.tree(operation) for operation in plain.operations],
        hook_cost=twin.hook_cost.inside + twin.hook_cost.outside,
        uninstrumented={timing.operation: summarise(timing).median for timing in plain.timings()},
    )


def _chosen(cell: Cell, runner: Runner, names: Sequence[str]) -> list[Operation]:
    offered = {
        operation.name: operation for operation in (*runner.operations, *kernels(cell.variant))
    }
    require_known("operation", names, offered)
    return [offered[name] for name in dict.fromkeys(names)] or list(runner.operations)
