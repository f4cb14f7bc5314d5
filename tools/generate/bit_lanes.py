"""The shuffles and shifts between eight 16-bit lanes and eight packed bit fields."""

from collections.abc import Sequence

from tools.generate import emit

WIDTHS = range(1, 14)
ZERO = 255  # a table lookup gives zero for it


def lookup(indices: Sequence[int]) -> list[int]:
    return [*indices, *[ZERO] * (16 - len(indices))]


def pack_bytes(d: int) -> list[list[int]]:
    """Each half of the vector holds 4d bits. For odd d, the two share a byte of the string."""
    low, high = list(range((d + 1) // 2)), list(range(8, 8 + (d + 1) // 2))
    if d % 2 == 0:
        return [lookup(low + high), lookup([])]
    return [lookup(low), lookup([ZERO] * (d // 2) + high)]


def bits_tables() -> list[str]:
    assert [d for d in WIDTHS if any(d * i % 8 + d > 16 for i in range(8))] == [11, 13]
    return [
        emit.array(
            "Row d - 1: the first two bytes of each of eight d-bit fields.",
            "uint8_t",
            "unpack_bytes",
            [[d * i // 8 + k for i in range(8) for k in (0, 1)] for d in WIDTHS],
        ),
        emit.array(
            "Row d - 1: minus the bit at which each starts in them.",
            "int16_t",
            "unpack_shifts",
            [[-(d * i % 8) for i in range(8)] for d in WIDTHS],
        ),
        emit.array(
            "Row d - 1: the bytes of the string that come unshifted, and shifted by four bits.",
            "uint8_t",
            "pack_bytes",
            [pack_bytes(d) for d in WIDTHS],
        ),
    ]


def outputs() -> dict[str, str]:
    return emit.header("common/generated/bit_lanes_tables.h", __name__, *bits_tables())
