"""The bytes of stack and heap that each operation takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kemrig.calls import Outcome
from kemrig.plan import Cell
from kemrig.protocol import Runner
from kemrig.workspace import Workspace


@dataclass(frozen=True)
class MemoryUse:
    """By operation. The names are those of a stored measurement."""

    stack: dict[str, int] = field(default_factory=dict)


def memory_use(
    workspace: Workspace, cell: Cell, runner: Runner, round_trip: Sequence[Outcome]
) -> MemoryUse:
    return MemoryUse({outcome.case.operation.name: outcome.stack_depth for outcome in round_trip})
