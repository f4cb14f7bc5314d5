"""Constants of the Good-Schönhage-Bruun multiplier for q = 4591."""

from tools.generate.emit import array, header
from tools.generate.modular import centred, has_order

Q = 4591
OMEGA3 = -311
SQRT2 = 1229
ALPHAS = (58, 2116)
ROWS, COLUMNS = 3, 32
INPUT_BLOCKS = 48


def block(row: int, column: int) -> int:
    """The block that Good-Thomas places at (row, column)."""
    t = (64 * row + 33 * column) % (ROWS * COLUMNS)
    assert (t % ROWS, t % COLUMNS) == (row, column)
    return t


def input_block(row: int, column: int) -> int:
    """The only block of an operand that lands in this column or the opposite one."""
    low, high = sorted(block(row, column + offset) for offset in (0, COLUMNS // 2))
    assert low < INPUT_BLOCKS <= high
    return low


def constants() -> str:
    assert has_order(OMEGA3, 3, Q)
    assert SQRT2**2 % Q == 2
    values = {"OMEGA3": OMEGA3, "SQRT2": SQRT2, "OVER_SQRT2": pow(SQRT2, -1, Q)}
    for name, alpha, middle in zip(("PLUS", "MINUS"), ALPHAS, (SQRT2, -SQRT2), strict=True):
        # (z^2 + alpha z + 1)(z^2 - alpha z + 1) = z^4 + middle z^2 + 1
        assert (2 - alpha**2 - middle) % Q == 0
        values[f"ALPHA_{name}"] = alpha
        values[f"OVER_ALPHA_{name}"] = pow(alpha, -1, Q)
        values[f"GAMMA_{name}"] = alpha**2 - 1
    values["SCALE"] = 2**16 * pow(4 * ROWS * COLUMNS, -1, Q)
    members = "".join(f"    GSB_{name} = {centred(value, Q)},\n" for name, value in values.items())
    return (
        "/* PLUS and MINUS split x^16 +- SQRT2 x^8 + 1. SCALE is 2^16/384. */\n"
        f"enum {{\n{members}}};"
    )


def outputs() -> dict[str, str]:
    return header(
        "families/ntruprime/generated/neon/good_schonhage_bruun_tables.h",
        __name__,
        constants(),
        array(
            "The power of x at node n of the radix-2 tree, whose children are 2n and 2n + 1.",
            "uint8_t",
            "gsb_twiddle",
            [2 * int(f"{node:04b}"[::-1], 2) for node in range(COLUMNS // 2)],
        ),
        array(
            "The block at (row, column).",
            "uint8_t",
            "gsb_block",
            [[block(i, j) for j in range(COLUMNS)] for i in range(ROWS)],
        ),
        array(
            "Of the blocks at (row, column) and (row, column + 16), the one that an operand has.",
            "uint8_t",
            "gsb_input_block",
            [[input_block(i, j) for j in range(COLUMNS // 2)] for i in range(ROWS)],
        ),
    )
