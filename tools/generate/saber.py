"""The constants of Saber's two Neon multipliers."""

from tools.generate import emit, toom
from tools.generate.modular import (
    barrett_pair,
    bit_reversed,
    centred,
    mod32_constants,
    root_of_unity,
)

PRIME = 2**25 - 2**14 + 1
RINGS = 64
WAYS = 4


def ntt_tables() -> list[str]:
    root = root_of_unity(2 * RINGS, PRIME)
    twiddles = [pow(root, bit_reversed(i, 6), PRIME) for i in range(RINGS)]
    points = [sign * w for w in twiddles[RINGS // 2 :] for sign in (1, -1)]
    scale = 2**32 // RINGS
    constants = ", ".join(f"{name} = {value}" for name, value in mod32_constants(PRIME).items())
    tables = (
        ("Entry i splits ring i.", "twiddles", twiddles),
        ("Their inverses.", "inverse_twiddles", [pow(w, -1, PRIME) for w in twiddles]),
        (
            "The z of each ring x^4 - z, times 2^32/64.",
            "scaled_points",
            [z * scale for z in points],
        ),
    )
    return [
        f"enum {{ {constants} }};",
        "/* Each constant w is centred, and has the companion round(w * 2^31 / MOD32_PRIME). */",
        *(
            emit.array(
                comment, "int32_t", f"saber_{name}", [barrett_pair(w, PRIME, 32) for w in ws]
            )
            for comment, name, ws in tables
        ),
        emit.array("2^32/64.", "int32_t", "saber_scale", barrett_pair(scale, PRIME, 32)),
    ]


def interpolation() -> str:
    bases = zip(toom.weights(WAYS)[1], toom.lagrange_numerators(WAYS), strict=True)
    return emit.array(
        "For each point, 8 times its Lagrange polynomial, modulo y^4 + 1 and 2^16.",
        "int16_t",
        "saber_interpolation",
        [
            [centred(weight * (c[i] - [*c, 0][i + WAYS]), toom.LANE) for i in range(WAYS)]
            for weight, c in bases
        ],
    )


def outputs() -> dict[str, str]:
    return emit.header(
        "families/saber/generated/neon/ntt_tables.h", __name__, *ntt_tables()
    ) | emit.header("families/saber/generated/neon/toom_cook_tables.h", __name__, interpolation())
