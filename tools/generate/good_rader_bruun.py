"""The constants of the Good-Rader-Bruun multiplier. A lane is one ring x^16 -+ c."""

from collections.abc import Callable

from tools.generate import emit
from tools.generate.modular import barrett_scaled, centred, has_order
from tools.generate.rader17 import MONTGOMERY, OMEGA_3, OMEGA_17, Q, blocks

SQRT_2 = 1229


def lane_factor(lanes: list[int]) -> list[int]:
    return [centred(w, Q) for w in lanes] + [barrett_scaled(w, Q) for w in lanes]


def fourth_roots() -> list[list[int]]:
    """r = c^13, for c = w17^i w3^j: eight consecutive i < 16 to a group, two groups to each j."""
    return [
        [pow(OMEGA_17**i * OMEGA_3**j, 13, Q) for i in range(first, first + 8)]
        for j in range(3)
        for first in (0, 8)
    ]


def table(name: str, comment: str, constant: Callable[[int], int]) -> str:
    rows = [lane_factor([constant(r) for r in group]) for group in fourth_roots()]
    return emit.array(comment, "int16_t", f"grb_{name}", rows)


def outputs() -> dict[str, str]:
    assert has_order(OMEGA_17 * OMEGA_3, 51, Q) and SQRT_2**2 % Q == 2
    whole = [sign * OMEGA_17**16 * OMEGA_3**j for j in range(3) for sign in (1, -1)]
    return emit.header(
        "families/ntruprime/generated/neon/good_rader_bruun_tables.h",
        __name__,
        emit.array("The transform by w17.", "int16_t", "grb_rader", blocks(OMEGA_17, 1)),
        emit.array(
            "The transform by 1/w17, times 2^16/204.",
            "int16_t",
            "grb_rader_inverse",
            blocks(pow(OMEGA_17, -1, Q), MONTGOMERY * pow(204, -1, Q)),
        ),
        table("beta", "beta = r^2, by group: eight lanes, then their companions.", lambda r: r**2),
        table("minus_beta", "-beta.", lambda r: -(r**2)),
        table("over_beta", "1/beta.", lambda r: pow(r, -2, Q)),
        table("alpha", "alpha = sqrt(2) r.", lambda r: SQRT_2 * r),
        table("over_alpha", "1/alpha.", lambda r: pow(SQRT_2 * r, -1, Q)),
        table("alpha_beta", "alpha beta.", lambda r: SQRT_2 * r**3),
        table("over_alpha_beta", "1/(alpha beta).", lambda r: pow(SQRT_2 * r**3, -1, Q)),
        emit.array(
            "alpha 2^16 and beta 2^16, by group.",
            "int16_t",
            "grb_trinomials",
            [
                [
                    [centred(w * r**n * MONTGOMERY, Q) for r in group]
                    for w, n in ((SQRT_2, 1), (1, 2))
                ]
                for group in fourth_roots()
            ],
        ),
        emit.array(
            "x^16 in the six rings of row 16, then the companions.",
            "int16_t",
            "grb_whole_weights",
            lane_factor([*whole, 0, 0]),
        ),
    )
