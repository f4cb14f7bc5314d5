"""Primes and twiddles of the Good-Thomas multiplier, for each transform length."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import isqrt

from tools.generate.emit import array, header
from tools.generate.modular import (
    barrett_pair,
    bit_reversed,
    has_order,
    mod32_constants,
    root_of_unity,
)

PATH = "families/ntruprime/generated/neon/good_thomas_tables.h"


@dataclass(frozen=True)
class Shape:
    """A cyclic product of rows * 2^layers blocks of four, for every parameter set up to (p, q)."""

    rows: int
    layers: int
    p: int
    q: int

    @property
    def columns(self) -> int:
        return 1 << self.layers

    @property
    def blocks(self) -> int:
        return self.rows * self.columns


SHAPES = (Shape(3, 7, 761, 4591), Shape(1, 9, 1013, 7177), Shape(3, 8, 1277, 7879))


def _twiddle(w: int, prime: int) -> list[int]:
    return barrett_pair(w, prime, 32)


def _scale(shape: Shape, prime: int) -> list[int]:
    """Undoes the transform's factor, and the 2^-32 of one Montgomery reduction."""
    return _twiddle(2**32 * pow(shape.blocks, -1, prime), prime)


def _scaling_is_exact(shape: Shape, prime: int) -> bool:
    """Whether scaling any int32 leaves the integer coefficient itself, not just its residue.

    A folded coefficient is a sum of at most 2p - 1 terms within +-(q - 1)/2. Two congruent numbers
    whose magnitudes sum to less than the prime are equal.
    """
    w, scaled = _scale(shape, prime)
    barrett_bound = Fraction(prime, 2) + abs(w * 2**31 - scaled * prime)
    return barrett_bound + (2 * shape.p - 1) * (shape.q // 2) < prime


def _prime_and_cube_root(shape: Shape) -> tuple[int, int]:
    """The least prime that serves, and whose cube root is small enough to need no reduction."""
    least = (2 * shape.p - 1) * (shape.q - 1) // shape.blocks * shape.blocks + 1
    for n in count(least, shape.blocks):
        if all(n % d for d in range(2, isqrt(n) + 1)) and _scaling_is_exact(shape, n):
            root = root_of_unity(shape.rows, n)
            root = min(root, root * root % n)
            if root < 2**14:
                return n, root
    raise AssertionError


def _section(shape: Shape) -> list[str]:
    prime, cube_root = _prime_and_cube_root(shape)
    root = root_of_unity(shape.columns, prime)
    assert has_order(cube_root, shape.rows, prime) and 4 * shape.blocks >= 2 * shape.p - 1

    def twiddles(base: int) -> list[int]:
        exponents = (bit_reversed(k, shape.layers - 1) for k in range(shape.columns // 2))
        return [x for e in exponents for x in _twiddle(pow(base, e, prime), prime)]

    points = [
        _twiddle(cube_root**i * pow(root, bit_reversed(j, shape.layers), prime), prime)
        for i in range(shape.rows)
        for j in range(shape.columns)
    ]
    by_fours = [
        points[k + lane][part]
        for k in range(0, shape.blocks, 4)
        for part in (0, 1)
        for lane in range(4)
    ]
    constants = {
        "GT_ROWS": shape.rows,
        "GT_LAYERS": shape.layers,
        "GT_CUBE_ROOT": cube_root,
        **mod32_constants(prime),
    }
    enumerators = "".join(f"    {name} = {value},\n" for name, value in constants.items())
    tables = (
        (f"Pair k is {root}^(k reversed in {shape.layers - 1} bits).", "twiddles", twiddles(root)),
        ("Their inverses.", "inverse_twiddles", twiddles(pow(root, -1, prime))),
        ("The c of each ring x^4 - c: four of them, then their companions.", "points", by_fours),
        ("GT_CUBE_ROOT.", "cube_root", _twiddle(cube_root, prime)),
        (f"2^32 / {shape.blocks}.", "scale", _scale(shape, prime)),
    )
    return [
        f"{'#if' if shape == SHAPES[0] else '#elif'} NTRUP_P <= {shape.p} && "
        f"(2 * NTRUP_P - 1) * (NTRUP_Q / 2) <= {(2 * shape.p - 1) * (shape.q // 2)}",
        f"enum {{\n{enumerators}}};",
        *(array(comment, "int32_t", f"gt_{name}", values) for comment, name, values in tables),
    ]


def outputs() -> dict[str, str]:
    return header(
        PATH,
        __name__,
        "/* Each constant w is centred, and has the companion round(w * 2^31 / MOD32_PRIME). */",
        *(part for shape in SHAPES for part in _section(shape)),
        '#else\n#error "add a shape for this parameter set to the generator"\n#endif',
    )
