"""Micro-ops, and the registers that an instruction's text names."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from kemrig.emulator.aarch64.classes import Op
from kemrig.emulator.cores.out_of_order import OutOfOrderCore

# x0 to x30 are registers 0 to 30. TEMPORARY links the micro-ops of one instruction.
LINK, SP, V0, FLAGS, TEMPORARY, NO_REGISTER = 30, 31, 32, 64, 65, 66

# An accumulator is needed late if its producer lies on the same forwarding path.
VECTOR_MULTIPLY, VECTOR_ACCUMULATE, SCALAR_MULTIPLY = 1, 2, 3

_MOST_SOURCES, _MOST_RESULTS = 6, 2
_REGISTER = re.compile(r"\b(?:[xw](\d+)|(w?sp)|[vqdshb](\d+))\b")

Registers = tuple[int, ...]


class Uop(NamedTuple):
    op: Op
    sources: Registers = ()
    results: Registers = ()
    accumulator: int = NO_REGISTER
    forwarding: int = 0
    offset: int = 0  # it covers bytes [offset, offset + size) of the instruction's memory access
    size: int = 0

    def pack(self, core: OutOfOrderCore, halves_per_vector: int) -> bytes:
        """A `struct uop`."""
        halves = halves_per_vector * sum(V0 <= result < FLAGS for result in self.results)
        cost = core.costs[self.op]
        stores = self.op in (Op.STORE, Op.STORE_128)
        fields = (
            *(core.routes[cost.pipe], cost.latency, cost.occupancy),
            *(self.accumulator, self.forwarding),
            *(self.offset, self.size, stores, halves, len(self.sources), len(self.results)),
        )
        return (
            bytes(fields)
            + bytes(self.sources).ljust(_MOST_SOURCES, b"\0")
            + bytes(self.results).ljust(_MOST_RESULTS, b"\0")
        )


@functools.cache
def one_of(pattern: str, mnemonic: str) -> bool:
    return re.fullmatch(pattern, mnemonic) is not None


@functools.lru_cache(maxsize=1 << 14)
def registers(operand: str) -> Registers:
    """Those that an operand names. The zero register is never waited for, and is left out."""
    return tuple(
        int(general) if general else SP if stack else V0 + int(vector)
        for general, stack, vector in _REGISTER.findall(operand)
    )


def all_registers(operands: Sequence[str]) -> Registers:
    return sum(map(registers, operands), ())


def is_general(operand: str) -> bool:
    return operand[0] in "xw"


def is_quad(operand: str) -> bool:
    return operand[0] == "q" or operand.rstrip("}").endswith((".16b", ".8h", ".4s", ".2d"))
