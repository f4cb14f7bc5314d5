"""The passes of NTRU Prime's mixed-radix encoding, for each parameter set."""

from tools.generate.emit import header

MODULI = {653: 4621, 761: 4591, 857: 5167, 953: 6343, 1013: 7177, 1277: 7879}
RADIX_LIMIT = 16384
MAX_PASSES = 11

TYPES = f"""\
/* x/radix = x*reciprocal >> (31 + shift), for 0 <= x < 2^30. */
typedef struct {{
    uint16_t radix, shift;
    int32_t reciprocal;
}} codec_divisor;

/* All digits of a pass but the last have the divisor's radix. They form `pairs` pairs, which emit
 * `bytes` each. If one is left over, it pairs with the last digit, whose radix is last_radix, and
 * they emit last_bytes. Otherwise last_radix is 0. */
typedef struct {{
    codec_divisor divisor;
    uint16_t pairs, bytes, last_radix, last_bytes;
}} codec_level;

/* The passes, then the one digit that survives them. */
typedef struct {{
    int count;
    codec_level levels[{MAX_PASSES}];
    codec_divisor final;
    int final_bytes;
}} codec_schedule;"""


def shed_bytes(radix: int, limit: int) -> tuple[int, int]:
    """The radix once whole bytes have taken it below the limit, and how many did."""
    count = 0
    while radix >= limit:
        radix, count = (radix + 255) // 256, count + 1
    assert count <= 2
    return radix, count


def merge(low_radix: int, high_radix: int) -> tuple[int, int]:
    """The radix of a merged pair, and the bytes that it emits."""
    radix, count = shed_bytes(low_radix * high_radix, RADIX_LIMIT)
    largest = radix * 256**count - 1  # from a malformed string
    assert largest < 2**30
    assert largest // low_radix < 2 * high_radix, "one subtraction must reduce the quotient"
    return radix, count


def divisor(radix: int) -> str:
    shift = (radix - 1).bit_length() - 1
    reciprocal = -(-(2 ** (31 + shift)) // radix)
    assert reciprocal < 2**31
    assert reciprocal * radix - 2 ** (31 + shift) <= 2 ** (shift + 1)
    return f"{{{radix}, {shift}, {reciprocal}}}"


def schedule(name: str, digits: int, radix: int) -> str:
    levels = []
    last_radix = radix
    while digits > 1:
        pairs, left_over = divmod(digits - 1, 2)
        next_radix, count = merge(radix, radix)
        next_last, last_count = merge(radix, last_radix) if left_over else (last_radix, 0)
        fields = f"{divisor(radix)}, {pairs}, {count}, {last_radix * left_over}, {last_count}"
        levels.append(f"    {{{fields}}},\n")
        digits, radix, last_radix = pairs + 1, next_radix, next_last
    assert len(levels) <= MAX_PASSES
    return (
        f"static const codec_schedule codec_{name}_schedule = {{{len(levels)}, {{\n"
        f"{''.join(levels)}}}, {divisor(last_radix)}, {shed_bytes(last_radix, 2)[1]}}};"
    )


def parameter_set(p: int, q: int) -> str:
    assert p % 2 == 1, "the first pass must leave the last coefficient unpaired"
    assert q % 6 == 1, "rounding must commute with adding (q - 1)/2"
    return "\n".join(
        [
            f"#if NTRUP_P == {p} && NTRUP_Q == {q}",
            schedule("rq", p, q),
            schedule("rounded", p, (q + 2) // 3),
            "#endif",
        ]
    )


def outputs() -> dict[str, str]:
    sets = (parameter_set(p, q) for p, q in MODULI.items())
    return header("families/ntruprime/generated/codec_tables.h", __name__, TYPES, *sets)
