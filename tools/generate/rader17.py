"""The constants of the size-17 transforms, as the 2x2 Toeplitz blocks that rader17.h multiplies."""

from tools.generate import emit
from tools.generate.modular import centred, has_order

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


def convolutions(values: list[int], smallest: int) -> list[list[int]]:
    """Splits the convolution with values[3^k] along z^8 + 1, z^4 + 1, ... down to z^smallest -+ 1.

    Each part is a Toeplitz matrix, given from its top right to its bottom left.
    """
    assert has_order(GENERATOR, 16, 17)
    half = pow(2, -1, Q)
    kernel = [values[GENERATOR**k % 17] for k in range(16)]
    parts = []
    while (n := len(kernel) // 2) >= smallest:
        negacyclic = [centred((kernel[k] - kernel[k + n]) * half, Q) for k in range(n)]
        kernel = [centred((kernel[k] + kernel[k + n]) * half, Q) for k in range(n)]
        parts.append([-w for w in negacyclic[1:]] + negacyclic)
    return [*parts, kernel[1:] + kernel]


def blocks(root: int, scale: int) -> list[list[int]]:
    """For the transform by `root`, times `scale`. The last lane of a block is `scale` alone."""
    assert has_order(root, 17, Q)
    factor = scale * MONTGOMERY
    parts = map(karatsuba_blocks, convolutions([root**k * factor for k in range(17)], 2))
    (mm, ma, mb, am, aa, ab, bm, ba, bb), size_4, size_2, cyclic = parts
    size_8 = [ma, mm, [-w for w in mb], am, bm, aa, ba, ab, bb]
    in_order_of_use = [*size_8, *size_2, *cyclic, *size_4]
    return [[*block, centred(factor, Q)] for block in in_order_of_use]


def outputs() -> dict[str, str]:
    return emit.header(
        "families/ntruprime/generated/simd/rader17_tables.h",
        __name__,
        emit.array(
            "Row k of Rader's order: 3^k mod 17.",
            "uint8_t",
            "rader17_order",
            [pow(GENERATOR, k, 17) for k in range(16)],
        ),
    )
