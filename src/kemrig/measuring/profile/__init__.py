"""Where an operation's time goes, function by function. docs/profiling.md explains the method."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from kemrig.building.build import build
from kemrig.core.errors import UsageError, unknown_name
from kemrig.measuring.bench import Request
from kemrig.measuring.profile import emulated, hooked
from kemrig.measuring.profile.tree import Profile
from kemrig.measuring.round_trip import round_trip
from kemrig.measuring.sampling import Sampler, sample_interleaved
from kemrig.plan import Cell
from kemrig.platforms.cortex_m.base import BareBoard
from kemrig.primitives.kernels import kernels
from kemrig.primitives.operations import Operation
from kemrig.runner import counters
from kemrig.runner.protocol import Runner
from kemrig.runs.statistics import summarise

log = logging.getLogger(__name__)


def take(cell: Cell, names: Sequence[str], request: Request) -> Profile:
    """Profiles the named operations and kernels, or else all operations."""
    if isinstance(cell.platform, BareBoard):
        raise UsageError(f"{cell.platform.name} takes no profiles", "use -p emu-m4")
    with cell.platform.building(request.timeout):
        image = build(cell.variant, cell.config, cell.platform)
    runner = Runner(cell.platform, image, request.timeout)
    chosen = _chosen(cell, runner, names)
    with cell.platform.shared(request.timeout):
        counter = counters.choose(runner, request.counter)
        inputs, _ = round_trip(runner)
    plain = Sampler(str(cell.variant), runner, counter, chosen, inputs)
    if counter.origin == "estimated":
        log.info("profiling %s", cell)
        with cell.platform.shared(request.timeout):
            trees = [emulated.tree(plain, operation) for operation in chosen]
        return Profile(cell, counter, trees)

    with cell.platform.building(request.timeout):
        runner = replace(runner, image=hooked.instrumented(cell, image))
    twin = hooked.HookedSampler(plain.name, runner, counter, chosen, inputs)
    with cell.platform.exclusive(request.timeout):
        sample_interleaved(cell.platform, [plain, twin], request.policy)
    if failure := plain.failure or twin.failure:
        raise failure
    return Profile(
        cell,
        counter,
        [twin.tree(operation) for operation in chosen],
        hook_cost=twin.hook_cost.inside + twin.hook_cost.outside,
        uninstrumented={timing.operation: summarise(timing).median for timing in plain.timings()},
    )


def _chosen(cell: Cell, runner: Runner, names: Sequence[str]) -> list[Operation]:
    offered = {
        operation.name: operation for operation in (*runner.operations, *kernels(cell.variant))
    }
    for name in names:
        if name not in offered:
            raise unknown_name("operation", name, offered)
    return [offered[name] for name in dict.fromkeys(names)] or list(runner.operations)
