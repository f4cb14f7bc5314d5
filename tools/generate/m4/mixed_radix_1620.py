"""The mixed-radix multiplier of length 1620 = 2 * 3 * 3 * 3 * 5 * 6 (ePrint 2020/1216).

Z_4591[x] / (x^1620 - 1)
  = 6 rings modulo x^270 - c    radices 2 and 3, merged
  = 18 rings modulo x^90 - c    radix 3
  = 54 rings modulo x^30 - c    radix 3
  = 270 rings modulo x^6 - c    radix 5

Each c is a power of -9, and every stage works in place. Stored values are below 2512 in magnitude,
except for the plain sums that the next stage can take unreduced.
"""

from collections.abc import Sequence

from tools.generate.m4.mod_q import dot, dual, fold, pack, packed, reduce
from tools.generate.m4.multiplier import P, Q, files, in_place
from tools.generate.m4.registers import Value
from tools.generate.m4.stage import Stage
from tools.generate.modular import centred, has_order

LENGTH, POINTS, ROOT = 1620, 270, -9
assert has_order(ROOT, POINTS, Q)
SIXTH = LENGTH // 6
ROOT6 = pow(ROOT, POINTS // 6, Q)


def _exponents(radices: Sequence[int]) -> list[int]:
    """The logarithm of each ring's c after these splits, in the order of memory."""
    exponents = [0]
    for radix in radices:
        exponents = [(e + POINTS * k) // radix for e in exponents for k in range(radix)]
    return exponents


def _at_sixth_root(s: Stage, k: int, x0: Value, rest: Value) -> Value:
    """The value at ROOT6^k of a quadratic, given its last two coefficients as a pair."""
    return dot(s, rest, pow(ROOT6, k, Q), pow(ROOT6, 2 * k, Q), x0)


def radix6(name: str, size: int) -> Stage:
    kind, load = ("ternary", "ldrsb") if size == 1 else ("centred", "ldrsh")
    s = Stage(name, f"(a, f): splits a {kind} f, which fills under three sixths of a.", 2)
    a, f = s.arguments
    longer = P + 1 - 2 * SIXTH
    for sixths, columns in ((3, longer), (2, SIXTH - longer)):
        s.note(f"The columns with {sixths} coefficients")
        with s.loop(a, 2 * columns, copies=6):
            x0 = s.load(load, f, 0)
            x = [s.load(load, f, size * SIXTH * j) for j in range(1, sixths)]
            s.advance(f, size)
            rest = pack(s, *x) if sixths == 3 else s.op("uxth", *x)
            for k in range(6):
                value = _at_sixth_root(s, k, x0, rest)
                small = size == 1 or k % 3 == 0
                s.store("strh", value if small else reduce(s, value), a, 2 * SIXTH * k)
            s.advance(a, 2)
    return s


def radix6_inverse() -> Stage:
    s = Stage("mr1620_radix6_inverse", "(a): joins the six rings: radix 2, then radix 3.", 1)
    (a,) = s.arguments
    with s.loop(a, 2 * SIXTH, copies=5):
        x = [s.load("ldrsh", a, 2 * SIXTH * k) for k in range(6)]
        for parity, name in enumerate(("add", "sub")):
            y = [s.op(name, x[k], x[k + 3]) for k in range(3)]
            rest = pack(s, y[1], y[2])
            for j in range(parity, 6, 2):
                value = _at_sixth_root(s, -j, y[0], rest)
                s.store("strh", reduce(s, value) if j % 3 else value, a, 2 * SIXTH * j)
        s.advance(a, 2)
    return s


def _table_rows(radices: Sequence[int], inverse: bool) -> list[list[int]]:
    """For each ring and each output, bar a plain sum, the words that multiply the inputs."""
    radix, exponents = radices[-1], _exponents(radices)
    rows = []
    for first in range(0, len(exponents), radix):
        points = [pow(ROOT, e, Q) for e in exponents[first : first + radix]]
        if inverse:
            matrix = [[pow(c, -j, Q) for c in points] for j in range(1, radix)]
        else:
            matrix = [[pow(c, j, Q) for j in range(radix)] for c in points]
        for row in matrix:
            pairs = [packed(*row[j : j + 2]) for j in range(1, radix, 2)]
            rows.append([centred(row[0], Q), *pairs] if inverse else pairs)
    return rows


def layer(name: str, radices: Sequence[int], inverse: bool, reduce_sum: bool = True) -> Stage:
    """The last of these splits, or its inverse, as a matrix for each ring."""
    radix, parts = radices[-1], len(_exponents(radices))
    part = 2 * LENGTH // parts
    action = "joins" if inverse else "splits"
    s = Stage(name, f"(a): {action} {parts // radix} rings, each of {radix} parts.", 1)
    (a,) = s.arguments
    rows = _table_rows(radices, inverse)
    table = s.table("Each ring's matrix, in pairs.", ".word", [x for row in rows for x in row])
    matrix = [s.variables(len(row)) for row in rows[: radix - inverse]]
    with s.loop(a, 2 * LENGTH):
        s.refill([word for row in matrix for word in row], table)
        with s.loop(a, part, copies=6):
            x = [s.load("ldrsh", a, part * j) for j in range(radix)]
            pairs = [pack(s, *x[j : j + 2]) for j in range(1, radix, 2)]
            if inverse:
                total = x[0]
                for pair in pairs:
                    total = dot(s, pair, 1, 1, total)
                s.store("strh", reduce(s, total) if reduce_sum else total, a, 0)
            for k, row in enumerate(matrix, inverse):
                total = s.op("smulbb", x[0], row[0]) if inverse else x[0]
                for pair, constants in zip(pairs, row[inverse:], strict=True):
                    total = dual(s, "ad", pair, constants, total)
                s.store("strh", reduce(s, total), a, part * k)
            s.advance(a, 2)
        s.advance(a, part * (radix - 1))
    return s


def products() -> Stage:
    """The odd coefficients of a*b are sums of crossed pairs; the even ones are those of x*a*b."""
    s = Stage("mr1620_products", "(a, b): a = a*b in each ring modulo x^6 - c.", 2)
    a, b = s.arguments
    points = [centred(pow(ROOT, e, Q), Q) for e in _exponents((6, 3, 3, 5))]
    table = s.table("Each ring's c.", ".hword", points)

    def every_other(form: str, x: list[Value], first: int) -> None:
        for m in range(3):
            total = dual(s, form, x[0], y[m], None)
            for j in (1, 2):
                total = dual(s, form, x[j], y[m - j], total)
            s.store("strh", reduce(s, total), a, 2 * (first + 2 * m))

    def times_c(name: str, word: Value) -> Value:
        return reduce(s, s.op(name, word, c))

    with s.loop(a, 2 * LENGTH, copies=2):
        c = s.load("ldrsh", table, 0)
        s.advance(table, 2)
        x = [s.load("ldr", a, 4 * j) for j in range(3)]
        y = {j: s.load("ldr", b, 4 * j) for j in range(3)}
        s.advance(b, 12)
        s.note("The pairs of b that wrap around, and the first coefficient of x*a")
        for j in (1, 2):
            y[j - 3] = pack(s, times_c("smulbb", y[j]), times_c("smultb", y[j]))
        wrapped = times_c("smultb", x[2])
        every_other("adx", x, 1)
        s.note("x*a, each pair swapped")
        swapped = [s.op("pkhbt", x[0], wrapped, "lsl #16")]
        swapped += [s.op("pkhbt", x[j], x[j - 1]) for j in (1, 2)]
        every_other("ad", swapped, 0)
        s.advance(a, 12)
    return s


def outputs() -> dict[str, str]:
    small, big = radix6("mr1620_radix6_small", 1), radix6("mr1620_radix6", 2)
    forward = [
        layer("mr1620_radix3_upper", (6, 3), inverse=False),
        layer("mr1620_radix3_lower", (6, 3, 3), inverse=False),
        layer("mr1620_radix5", (6, 3, 3, 5), inverse=False),
    ]
    backward = [
        layer("mr1620_radix5_inverse", (6, 3, 3, 5), inverse=True),
        layer("mr1620_radix3_lower_inverse", (6, 3, 3), inverse=True, reduce_sum=False),
        layer("mr1620_radix3_upper_inverse", (6, 3), inverse=True),
        radix6_inverse(),
    ]
    finish = fold("mr1620_fold", POINTS)
    plans = in_place(2 * LENGTH, (small, big), forward, products(), backward, finish)
    return files(__name__, __doc__, *plans)
