"""The constants of the size-17 transforms, as the 2x2 Toeplitz blocks that rader17.h multiplies."""

from tools.tables import emit
from tools.tables.modular import centred, has_order

Q = 4591
OMEGA_17 = 1152
OMEGA_3 = -311
GENERATOR = 3  # of the units modulo 17
MONTGOMERY = 2**16


def karatsuba_blocks(diagonals: list[int]) -> list[list[int]]:
    """Splits a Toeplitz matrix, given from its top right to its bottom left, into 2x2 ones.

    The differences are left unreduced, so that they cancel exactly and the sums stay small.
    """
    if len(diagonals) == 3:
        return [diagonals]
    half = (len(diagonals) + 1) // 4
    above, middle, below = (diagonals[k * half : (k + 2) * half - 1] for k in range(3))
    return [
        *karatsuba_blocks(middle),
        *karatsuba_blocks([a - m for a, m in zip(above, middle, strict=True)]),
        *karatsuba_blocks([b - m for b, m in zip(below, middle, strict=True)]),
    ]


def blocks(root: int, scale: int) -> list[list[int]]:
    """For the transform by `root`, times `scale`. The last lane of a block is `scale` alone."""
    assert has_order(root, 17, Q) and has_order(GENERATOR, 16, 17)
    half = pow(2, -1, Q)
    factor = scale * MONTGOMERY
    kernel = [pow(root, GENERATOR**k, Q) * factor for k in range(16)]
    parts = []
    for n in (8, 4, 2):
        negacyclic = [centred((kernel[k] - kernel[k + n]) * half, Q) for k in range(n)]
        kernel = [centred((kernel[k] + kernel[k + n]) * half, Q) for k in range(n)]
        parts.append(karatsuba_blocks([-w for w in negacyclic[1:]] + negacyclic))
    (mm, ma, mb, am, aa, ab, bm, ba, bb), size_4, size_2 = parts
    size_8 = [ma, mm, [-w for w in mb], am, bm, aa, ba, ab, bb]
    in_order_of_use = [*size_8, *size_2, kernel[1:] + kernel, *size_4]
    return [[*block, centred(factor, Q)] for block in in_order_of_use]


def outputs() -> dict[str, str]:
    return emit.header(
        "families/ntruprime/neon/rader17_tables.h",
        __name__,
        emit.array(
            "Row k of Rader's order: 3^k mod 17.",
            "uint8_t",
            "rader17_order",
            [pow(GENERATOR, k, 17) for k in range(16)],
        ),
    )
