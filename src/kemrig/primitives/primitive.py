"""What the harness must know of a kind of scheme, such as a KEM, to time it and report on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from kemrig.primitives.operations import Direction, Operand, Operation

Sizes = Mapping[str, int]  # bytes, by the name of the buffer
Contents = Mapping[str, bytes]  # likewise


@dataclass(frozen=True)
class Buffer:
    """A byte string that operations pass to each other. Each scheme gives it a size."""

    title: str
    macro: str  # of its size in api.h, after CRYPTO_
    secret: bool = False


@dataclass(frozen=True)
class Function:
    """An operation, before a scheme has given sizes to its operands."""

    title: str  # as pqm4 heads its column
    operands: Mapping[str, Direction]  # by buffer, in the order of the C arguments
    aliases: tuple[str, ...] = ()  # what publications call it


@dataclass(frozen=True)
class CFunction:
    """A function that api.h may declare. It returns int."""

    name: str
    parameters: tuple[str, ...]  # their types, for where no header declares it
    serves: str = ""  # the operation, each of which needs such a function; else only checks call it
    also_named: str = ""  # a name that it shares with a function of fewer parameters


@dataclass(frozen=True, eq=False)
class Primitive:
    name: str  # as Variant.primitive gives it
    directory: str  # holds SCHEME/VARIANT/
    short_directory: str  # what liboqs calls that
    buffers: Mapping[str, Buffer]  # by the names under which the runner gives their sizes
    # Called in this order, they make a round trip: the last one checks what the others made.
    functions: Mapping[str, Function]
    agrees: Callable[[Sequence[Contents]], bool]  # whether their operands show that it worked
    c_functions: Mapping[str, CFunction]  # by their keys in an adapter, the usual ones first
    # For a scheme's name and sizes: a guess at each operation's time, as portable C on a laptop.
    nominal_seconds: Callable[[str, Sizes], Mapping[str, float]]

    title: str
    noun: str  # for one scheme, within a sentence
    pqm4_heading: str
    sizes_heading: str
    ranked_by: tuple[str, ...]  # the operations whose times, added up, rank the schemes
    transmitted: tuple[str, ...]  # the buffers that cross the network

    # The operands that are not among the buffers, and for a seed, the inputs that no call makes.
    other_operands: Callable[[Sizes], Sequence[Operand]] = lambda sizes: ()
    outside_inputs: Callable[[int], Contents] = lambda seed: {}
    time_varies: bool = False  # so much with the inputs that it is measured as a distribution
    threshold: float = 0.03  # the growth that `compare` calls a regression, unless told another
    may_take_minutes: bool = False  # for one call, on a slow platform
    scheme_names: str = ""  # a pattern for the well-known ones

    @property
    def operation_names(self) -> tuple[str, ...]:
        return tuple(self.functions)

    @property
    def size_macros(self) -> tuple[str, ...]:
        return tuple(buffer.macro for buffer in self.buffers.values())

    def threshold_or(self, chosen: float | None) -> float:
        return self.threshold if chosen is None else chosen

    def operations(self, sizes: Sizes) -> tuple[Operation, ...]:
        """Those of a scheme with these sizes, in the order of a round trip."""
        known = {
            name: Operand(name, number, "in", sizes[name], secret=buffer.secret)
            for number, (name, buffer) in enumerate(self.buffers.items())
        }
        known |= {operand.name: operand for operand in self.other_operands(sizes)}
        operations = []
        for name, function in self.functions.items():
            operands = tuple(
                replace(known[operand], direction=direction)
                for operand, direction in function.operands.items()
            )
            operations.append(Operation(name, name, "operation", operands, has_status=True))
        return tuple(operations)

    def inputs_for(self, operation: Operation, seed: int) -> dict[str, bytes]:
        """Those that it cannot take from the earlier calls of a round trip."""
        given = self.outside_inputs(seed)
        return {o.name: given[o.name] for o in operation.operands if o.name in given}
