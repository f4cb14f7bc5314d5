"""The points and weights of Toom-Cook modulo 2^16, with a check of its identity."""

from itertools import product
from math import prod

from tools.generate import emit

LANE = 2**16
WAYS = (3, 4, 5)
Point = tuple[int, int]  # (a, b) is a/b


def points(ways: int) -> list[Point]:
    """Zero, infinity, one point on its own, then pairs of opposites."""
    pairs = [(1, 1), (2, 1), (1, 2)][: ways - 2]
    single = (2 if ways == 3 else 3, 1)
    return [(0, 1), (1, 0), single, *((sign * a, b) for a, b in pairs for sign in (1, -1))]


def vanishing(roots: list[Point]) -> list[int]:
    """The product of bx - a over the roots, lowest degree first. Infinity gives the factor 1."""
    polynomial = [1]
    for a, b in roots:
        constant = -a if b else 1
        shifted = zip([*polynomial, 0], [0, *polynomial], strict=True)
        polynomial = [constant * same + b * lower for same, lower in shifted]
    return polynomial


def power(point: Point, exponent: int, degree: int) -> int:
    return prod([point[0]] * exponent + [point[1]] * (degree - exponent))


def lagrange_numerators(ways: int) -> list[list[int]]:
    every = points(ways)
    return [vanishing([other for other in every if other != point]) for point in every]


def weights(ways: int) -> tuple[int, list[int]]:
    """The fewest bits s, and for each point 2^s over its Lagrange denominator."""
    every, degree, bases = points(ways), 2 * ways - 2, lagrange_numerators(ways)
    denominators = [
        sum(c * power(point, i, degree) for i, c in enumerate(basis))
        for point, basis in zip(every, bases, strict=True)
    ]
    scale = max(d & -d for d in denominators)
    result = [scale // (d & -d) * pow(d // (d & -d), -1, LANE) % LANE for d in denominators]
    # Block k of the matrix times block j of the vector reaches row i exactly when k = i + j.
    for i, j, k in product(range(ways), range(ways), range(degree + 1)):
        total = sum(
            weight * basis[k] * power(point, i, ways - 1) * power(point, j, ways - 1)
            for weight, basis, point in zip(result, bases, every, strict=True)
        )
        assert total % LANE == (scale if k == i + j else 0)
    return scale.bit_length() - 1, result


def outputs() -> dict[str, str]:
    most = 2 * max(WAYS) - 1
    lost = ", ".join(f"TOOM_{ways}_LOST_BITS = {weights(ways)[0]}" for ways in WAYS)
    return emit.header(
        "common/generated/toom_tables.h",
        __name__,
        f"/* A split yields its product times 2 to this power. */\nenum {{ {lost} }};",
        emit.array(
            "For 3, 4 and 5 ways, each point a/b as {a, b}: 0, infinity, one more, then pairs.",
            "int8_t",
            "toom_points",
            [(points(ways) + [(0, 0)] * most)[:most] for ways in WAYS],
        ),
        emit.array(
            "For each point, that power of 2 over the denominator of its Lagrange polynomial.",
            "uint16_t",
            "toom_weights",
            [(weights(ways)[1] + [0] * most)[:most] for ways in WAYS],
        ),
    )
