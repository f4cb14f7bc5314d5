"""What comes between a build and its first sample."""

from kemrig.core.values import Counter
from kemrig.measuring import events
from kemrig.measuring.assembly import Built
from kemrig.measuring.memory_use import MemoryUse, memory_use
from kemrig.measuring.request import Request
from kemrig.measuring.round_trip import round_trip
from kemrig.measuring.sampling import Sampler
from kemrig.measuring.shortfall import Shortfall, costing_only
from kemrig.measuring.trips import TripSampler
from kemrig.primitives.kernels import kernels, stages
from kemrig.primitives.operations import Operation
from kemrig.runner import counters
from kemrig.runner.protocol import Runner


def chosen_counter(built: Built, request: Request, shortfall: Shortfall) -> Counter | None:
    """The platform's, as this build's runner finds it. None if the runner fails: try another."""
    platform = built.cell.platform
    with platform.shared(request.timeout), costing_only(built.cell, shortfall):
        runner = Runner(platform, built.image, request.timeout)
        counter = counters.choose(runner, request.counter)
        events.require(runner, counter, request.events)
        return counter
    return None


def prepared(built: Built, counter: Counter, request: Request) -> tuple[Sampler, MemoryUse]:
    """Validates a build, and measures its memory. The sampler has no samples yet."""
    variant = built.cell.variant
    runner = Runner.of(variant, built.cell.platform, built.image, request.timeout)
    inputs, outcomes = round_trip(runner)
    memory = MemoryUse()
    if request.stack:
        memory = memory_use(runner, outcomes)

    timed: list[Operation] = [*runner.operations, *kernels(variant), *stages(variant)]
    if not request.speed:
        timed = []
    elif not request.every_kernel:
        timed = [
            o for o in timed if o.kind == "operation" or o.name in variant.words("HEADLINE_KERNEL")
        ]
    kind = TripSampler if runner.primitive.time_varies else Sampler
    return kind(str(variant), runner, counter, timed, inputs), memory
