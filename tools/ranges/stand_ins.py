"""Writes C functions that stand in for vector intrinsics.

Arithmetic is given as one lane of the result, in terms of the same lane of the arguments a, b and
c, and of the primitives of native/lanes.h without their prefix. `LANE` stands for the width and
signedness of the arguments' lanes, and `seen(x)` demands that x fits such a lane.
"""

import re
from dataclasses import dataclass

PREAMBLE = """#pragma once
#include "lanes.h"
#define INTRINSIC static inline __attribute__((no_sanitize_address))"""


@dataclass(frozen=True)
class Vector:
    signed: bool
    bits: int
    size: int  # in bytes

    @property
    def lanes(self) -> int:
        return 8 * self.size // self.bits

    @property
    def scalar(self) -> str:
        return f"{'' if self.signed else 'u'}int{self.bits}_t"

    @property
    def suffix(self) -> str:
        return f"{'s' if self.signed else 'u'}{self.bits}"

    @property
    def q(self) -> str:
        return "q" if self.size == 16 else ""

    def __str__(self) -> str:
        return f"{self.scalar[:-2]}x{self.lanes}_t"

    def several(self, count: int) -> str:
        return f"{str(self)[:-2]}x{count}_t"

    def get(self, name: str, lane: str = "i") -> str:
        return f"sym_get({name}.bytes, {lane}, {self.bits}, {self.signed:d})"

    def each(self, statement: str) -> str:
        return f"for (int i = 0; i < {self.lanes}; i++) {{ {statement}; }}"

    def move(self, to: str, to_lane: str, source: str, lane: str) -> str:
        width = self.bits // 8
        return (
            f"__builtin_memcpy({to}.bytes + ({to_lane}) * {width}, "
            f"{source}.bytes + ({lane}) * {width}, {width} * sizeof(sym_byte))"
        )


def function(result: object, name: str, parameters: list[str], body: str) -> str:
    """A definition whose body fills in r."""
    if result != "void":
        body = f"{result} r = {{0}}; {body}; return r"
    return f"INTRINSIC {result} {name}({', '.join(parameters)}) {{ {body}; }}"


def lanewise(formula: str, source: Vector, result: Vector, lanes: dict[str, str]) -> str:
    """The loop that evaluates a formula, given an expression for each argument's lane."""
    formula = re.sub(r"seen\((\w+|\w+\(a, b\))\)", r"observe(\1, LANE)", formula)
    formula = re.sub(r"\b(\w+)\(", r"sym_\1(", formula)
    formula = formula.replace("LANE", f"BITS, {source.signed:d}").replace("BITS", str(source.bits))
    formula = re.sub(r"\b[abcw]\b", r"\g<0>_i", formula)
    values = ", ".join(f"{name}_i = {lane}" for name, lane in lanes.items())
    return result.each(f"sym_value {values}; sym_set(r.bytes, i, {result.bits}, {formula})")
