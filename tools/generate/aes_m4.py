"""The AES S-box of aes_sbox.py as a macro for the Cortex-M4, with its registers allocated.

A value that loses its register comes back as the XOR of two that have one, if it can, and otherwise
waits in a floating-point register. The macro is run on every input before it is written.
"""

import re
from itertools import combinations
from typing import NamedTuple

from tools.generate import aes_sbox

# Boyar and Peralta's inversion in GF(16), which is the shorter one on a core with no multiplexer.
INVERSION = """
t25=t21^t22 t26=t21&t23 t27=t24^t26 t28=t25&t27 t29=t28^t22 t30=t23^t24 t31=t22^t26 t32=t31&t30
t33=t32^t24 t34=t23^t33 t35=t27^t33 t36=t24&t35 t37=t36^t34 t38=t27^t36 t39=t29&t38 t40=t25^t39
t41=t40^t37 t42=t29^t33 t43=t29^t40 t44=t33^t37 t45=t42^t41
"""
# An order of the gates that needs few moves, from simulated annealing. out<i> stores s<i>.
ORDER = """
y14 y13 e2 y9 e0 e1 y15 y16 e3 y11 y8 y10 t15 y17 t13 y1 t17 y4 t12 t5 y7 t16 y6 t7 y5 t6 y2 t10 t14
t11 t24 t8 t9 t23 y12 t2 t18 t22 y3 t3 t4 t21 t25 t30 t26 t31 t27 t32 t33 t35 t36 t28 t38 t29 t39 z5
t34 t40 t37 t44 t43 z3 c12 z9 z0 z12 z2 c4 z1 c14 c5 t41 z8 z4 c7 c6 z13 c9 z10 z17 t42 t45 z7 c11
c8 z16 z6 c10 c16 z15 c1 c13 c2 c3 c20 z11 s3 z14 c17 c26 s4 c21 s1 s2 s0 out4 s5 out5 out1 out2
out3 c18 s7 out7 s6 out6 out0
"""
REGISTERS = [*(f"r{i}" for i in range(13)), "lr"]
SPARES = [f"s{i}" for i in range(4, 16)]
MNEMONICS = {"^": "eor", "&": "and", "|": "orr"}


class Step(NamedTuple):
    output: str
    mnemonic: str
    inputs: tuple[str, str]


def circuit() -> dict[str, Step]:
    layers = aes_sbox.INPUT_LAYER, aes_sbox.NORM, INVERSION, aes_sbox.PRODUCTS
    steps = {}
    for gate in aes_sbox.parse("".join([*layers, aes_sbox.OUTPUT_LAYER])):
        left, operator, right = gate.expression.split()
        steps[gate.output] = Step(gate.output, MNEMONICS[operator], (left, right))
    return steps | {f"out{i}": Step(f"out{i}", "str", (f"s{i}", "base")) for i in range(8)}


def plane(values: list[int], bit: int) -> int:
    """A truth table: the given bit of each of 256 values."""
    return sum((value >> bit & 1) << x for x, value in enumerate(values))


def apply(mnemonic: str, a: int, b: int) -> int:
    return {"eor": a ^ b, "and": a & b, "orr": a | b}[mnemonic]


def truth_tables() -> dict[str, int]:
    tables = {f"u{7 - i}": plane(list(range(256)), i) for i in range(8)} | {"base": -1}
    for step in circuit().values():
        if step.mnemonic != "str":
            tables[step.output] = apply(step.mnemonic, *(tables[name] for name in step.inputs))
    return tables


class Allocator:
    """Evicts the value whose next use is furthest. Plane i starts in register i + 1."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.tables = truth_tables()
        self.held = ["", *(f"u{7 - i}" for i in range(8)), *[""] * (len(REGISTERS) - 9)]
        self.spares = {"base": "SAVED_BASE"}
        self.code: list[list[str]] = [[]]  # a group for each instruction, and its saving move
        self.origins = {name: (self.code[0], self.register(name)) for name in self.held if name}

    def register(self, name: str) -> str:
        return REGISTERS[self.held.index(name)]

    def next_use(self, name: str, start: int) -> int:
        uses = (i for i in range(start, len(self.steps)) if name in self.steps[i].inputs)
        return next(uses, len(self.steps))

    def emit(self, name: str, mnemonic: str, operands: str, start: int) -> None:
        slot = max(range(len(self.held)), key=lambda i: self.next_use(self.held[i], start))
        self.held[slot] = name
        self.code.append([f"{mnemonic} {REGISTERS[slot]}, {operands}"])
        self.origins.setdefault(name, (self.code[-1], REGISTERS[slot]))

    def recompute(self, name: str, start: int) -> bool:
        for a, b in combinations(filter(None, self.held), 2):
            if self.tables[a] ^ self.tables[b] == self.tables[name]:
                self.emit(name, "eor", f"{self.register(a)}, {self.register(b)}", start)
                return True
        return False

    def fetch(self, name: str, now: int) -> None:
        if name in self.held or self.recompute(name, now):
            return
        if name not in self.spares:
            self.spares[name] = SPARES[len(self.spares) - 1]
            group, register = self.origins[name]
            group.append(f"vmov {self.spares[name]}, {register}")
        self.emit(name, "vmov", self.spares[name], now)

    def run(self) -> list[str]:
        for now, (output, mnemonic, inputs) in enumerate(self.steps):
            at_hand = all(name in self.held for name in inputs)
            if mnemonic == "eor" and not at_hand and self.recompute(output, now + 1):
                continue
            for name in inputs:
                self.fetch(name, now)
            a, b = map(self.register, inputs)
            if mnemonic == "str":
                self.code.append([f"str {a}, [{b}, #\\offset + {4 * (7 - int(output[3:]))}]"])
            else:
                self.emit(output, mnemonic, f"{a}, {b}", now + 1)
        return [line for group in self.code for line in group]


def outputs_of(lines: list[str]) -> list[int]:
    """The planes that the macro stores, as truth tables."""
    values = {REGISTERS[i + 1]: plane(list(range(256)), i) for i in range(8)} | {"SAVED_BASE": -1}
    stored = {}
    for line in lines:
        mnemonic, first, *rest = re.findall(r"\w+", line)
        if mnemonic == "str":
            assert values[rest[0]] == -1
            stored[int(rest[-1])] = values[first]
        elif mnemonic == "vmov":
            values[first] = values[rest[0]]
        else:
            values[first] = apply(mnemonic, values[rest[0]], values[rest[1]])
    return [stored[4 * i] for i in range(8)]


def outputs() -> dict[str, str]:
    steps = circuit()
    lines = Allocator([steps[name] for name in ORDER.split()]).run()
    sbox = aes_sbox.sbox_without_constant()
    assert outputs_of(lines) == [plane(sbox, i) for i in range(8)]
    text = (
        "/* Generated by tools/generate/aes_m4.py. Do not edit. */\n/* clang-format off */\n\n"
        "/* Maps every byte x to S(x) ^ 0x63, from planes 0 to 7 in r1 to r8, to memory at\n"
        " * SAVED_BASE + offset. Overwrites r0 to r12, lr, and s4 to s15. */\n"
        ".macro aes_sbox offset\n" + "".join(f"    {line}\n" for line in lines) + ".endm\n"
    )
    return {"common/generated/m4/aes_sbox_macro_tables.h": text}
