"""What comes between a build and its first sample."""

from kemrig.core.values import Counter
from kemrig.measuring.assembly import Built
from kemrig.measuring.memory_use import MemoryUse, memory_use
from kemrig.measuring.request import Request
from kemrig.measuring.round_trip import round_trip
from kemrig.measuring.sampling import Sampler
from kemrig.measuring.trips import TripSampler
from kemrig.primitives.kernels import kernels, stages
from kemrig.primitives.operations import Operation
from kemrig.runner.protocol import Runner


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
