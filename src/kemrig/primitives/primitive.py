"""What the harness must know of a kind of scheme, such as a KEM, to time it and report on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kemrig.primitives.operations import Direction, Operand, Operation

MOST_BUFFERS = 4  # of a primitive; the runner's other buffers are for kernels

Sizes = Mapping[str, int]  # bytes, by the name of the buffer
Contents = Mapping[str, bytes]  # likewise


@dataclass(frozen=True)
class Buffer:
    """A byte string that operations pass to each other. Each scheme gives it a size."""

    title: str
    secret: bool = False


@dataclass(frozen=True)
class Function:
    """An operation, before a scheme has given sizes to its operands."""

    title: str  # as pqm4 heads its column
    operands: Mapping[str, Direction]  # by buffer, in the order of the C arguments
    aliases: tuple[str, ...] = ()  # what publications call it


@dataclass(frozen=True, eq=False)
class Primitive:
    name: str  # as Variant.primitive gives it
    directory: str  # holds SCHEME/VARIANT/
    buffers: Mapping[str, Buffer]  # by the names under which the runner gives their sizes
    # Called in this order, they make a round trip: the last one checks what the others made.
    functions: Mapping[str, Function]
    agrees: Callable[[Sequence[Contents]], bool]  # whether their outputs show that it worked

    title: str
    pqm4_heading: str
    sizes_heading: str
    ranked_by: tuple[str, ...]  # the operations whose times, added up, rank the schemes
    transmitted: tuple[str, ...]  # the buffers that cross the network

    @property
    def operation_names(self) -> tuple[str, ...]:
        return tuple(self.functions)

    def operations(self, sizes: Sizes) -> tuple[Operation, ...]:
        """Those of a scheme with these sizes, in the order of a round trip."""
        operations = []
        for name, function in self.functions.items():
            operands = tuple(
                self._operand(buffer, direction, sizes[buffer])
                for buffer, direction in function.operands.items()
            )
            operations.append(Operation(name, name, "operation", operands, has_status=True))
        return tuple(operations)

    def _operand(self, buffer: str, direction: Direction, size: int) -> Operand:
        number = list(self.buffers).index(buffer)
        return Operand(buffer, number, direction, size, secret=self.buffers[buffer].secret)
