"""What a runner can call: the KEM's three operations, and the kernels that Make declares."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from kemrig.core.errors import UsageError
from kemrig.core.values import Kind, Sizes, Variant

Direction = Literal["in", "out", "inout", "scratch", "value"]

KEM_BUFFERS = {"pk": 0, "sk": 1, "ct": 2, "ss": 3}
FIRST_KERNEL_BUFFER = len(KEM_BUFFERS)
MOST_ARGUMENTS = 5
STAGE_BUFFER_BYTES = 1 << 15
_DECLARATION = re.compile(r"(?:(\w+)=)?(\w+)\(([\w:,]*)\)(:status)?", re.ASCII)


@dataclass(frozen=True)
class Operand:
    name: str
    buffer: int
    direction: Direction
    count: int  # of elements; for a value, the value itself
    element: str = "uint8"
    padded: int = 0  # the count with its zero padding, if it has any
    bound: int | None = None  # elements lie within ±bound

    @property
    def width(self) -> int:
        return np.dtype(self.element).itemsize

    @property
    def size(self) -> int:
        return self.width * (self.padded or self.count)

    @property
    def alignment(self) -> int:
        """Padded arrays are for vector code. Others get only their element's alignment."""
        return 16 if self.padded else self.width

    @property
    def is_input(self) -> bool:
        return self.direction in ("in", "inout", "scratch")

    @property
    def is_output(self) -> bool:
        return self.direction in ("out", "inout")

    @property
    def limits(self) -> tuple[int, int]:
        if self.bound is not None:
            return -self.bound, self.bound
        whole = np.iinfo(self.element)
        return int(whole.min), int(whole.max)

    def pack(self, values: np.typing.ArrayLike) -> bytes:
        return np.asarray(values).astype(self.element).tobytes().ljust(self.size, b"\0")

    def random(self, rng: np.random.Generator) -> bytes:
        return self.pack(rng.integers(*self.limits, self.count, endpoint=True))


@dataclass(frozen=True)
class Operation:
    name: str
    symbol: str
    kind: Kind
    operands: tuple[Operand, ...]
    has_status: bool = False
    calls: int = 1  # for a stage: how often one product runs it


NOTHING = Operation("nothing", "nothing", "kernel", ())


def kem_operations(sizes: Sizes) -> tuple[Operation, Operation, Operation]:
    """keypair, enc and dec."""

    def operation(name: str, **directions: Direction) -> Operation:
        operands = (
            Operand(field, KEM_BUFFERS[field], direction, getattr(sizes, field))
            for field, direction in directions.items()
        )
        return Operation(name, name, "operation", tuple(operands), has_status=True)

    return (
        operation("keypair", pk="out", sk="out"),
        operation("enc", ct="out", ss="out", pk="in"),
        operation("dec", ss="out", ct="in", sk="in"),
    )


def kernels(variant: Variant) -> list[Operation]:
    return [_kernel(variant, declaration) for declaration in variant.words("KERNELS")]


def stages(variant: Variant) -> list[Operation]:
    """A multiplier's stages are constant-time and take pointers, so zeroed buffers time them."""
    scratch = tuple(
        Operand("scratch", FIRST_KERNEL_BUFFER + i, "out", 0, padded=STAGE_BUFFER_BYTES)
        for i in range(MOST_ARGUMENTS)
    )
    counted = Counter(variant.words("STAGES"))
    return [Operation(name, name, "stage", scratch, calls=calls) for name, calls in counted.items()]


def _kernel(variant: Variant, declaration: str) -> Operation:
    types = dict(word.partition("=")[::2] for word in variant.words("TYPES"))
    malformed = UsageError(
        f"{variant} declares the kernel {declaration}, which is malformed",
        f"write name(out:TYPE,in:TYPE) with no spaces and at most {MOST_ARGUMENTS} operands; "
        f"the types are {', '.join(types) or 'those in TYPES, which is empty'}",
    )
    match = _DECLARATION.fullmatch(declaration)
    if not match or match[3].count(",") >= MOST_ARGUMENTS:
        raise malformed
    operands = []
    for position, text in enumerate(filter(None, match[3].split(","))):
        buffer, name = FIRST_KERNEL_BUFFER + position, f"argument {position + 1}"
        direction, _, type_name = text.partition(":")
        if text.isdigit():
            operands.append(Operand(name, buffer, "value", int(text)))
            continue
        shape = re.fullmatch(r"(u?int(?:8|16|32))((?:,\d+){1,3})", types.get(type_name, ""))
        if direction not in ("in", "out", "inout", "scratch") or not shape:
            raise malformed
        count, *rest = map(int, shape[2].split(",")[1:])
        operands.append(Operand(name, buffer, cast(Direction, direction), count, shape[1], *rest))
    return Operation(match[1] or match[2], match[2], "kernel", tuple(operands), bool(match[4]))
