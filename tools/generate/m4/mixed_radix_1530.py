"""The mixed-radix multiplier of length 1530 = 9 * 17 * 10 (ePrint 2020/1216).

Z_4591[x] / (x^1530 - 1)
  = Z_4591[u, v, w] / (u^9 - 1, v^17 - 1, w^10 - 1)   x = uvw, so no twiddles join the stages
  = 9 copies of Z_4591[v, w] / (v^17 - 1, w^10 - 1)   two merged radix-3 layers
  = 153 copies of Z_4591[w] / (w^10 - 1)              Rader's size-17 transform

Each stage stores halfwords where the next one can load them as the pairs that it multiplies.
Stored values are below 2512 in magnitude, except that the size-9 transforms leave their plain
sum, and every output for a ternary operand, unreduced.
"""

from collections.abc import Iterator, Mapping

from tools.generate.m4.mod_q import dot, dual, fold, pack, packed, reduce
from tools.generate.m4.multiplier import Call, P, Product, Q, files
from tools.generate.m4.registers import Value
from tools.generate.m4.stage import Stage
from tools.generate.modular import has_order

ROOT9, ROOT17 = pow(11, (Q - 1) // 9, Q), 1152
assert has_order(ROOT9, 9, Q) and has_order(ROOT17, 17, Q)

# The order in memory of the exponents of u, of v and of w. Neighbours share a word.
ORDER9 = (1, 8, 4, 5, 7, 2, 3, 6, 0)
ORDER17 = (*(pow(3, j + k, 17) for j in (0, 1, 2, 3, 8, 9, 10, 11) for k in (0, 4)), 0)
ORDER10 = tuple((2 * j + k) % 10 for j in range(5) for k in (0, 5))

# Bytes in a vector along each axis, padded to whole words, and in all that one point of u owns.
VECTOR9, VECTOR17, VECTOR10 = 20, 36, 20
ROW = 10 * VECTOR17
COLUMNS = 17 * 10

Pair = Value | None  # None stands for zero


def _radix9(
    s: Stage, root: int, pairs: Mapping[int, Pair], x0: Value | None
) -> Iterator[tuple[int, Value]]:
    """Yields each k and the value at root^k, where pairs[j] holds coefficients j and -j."""

    def term(pair: Pair, exponent: int, total: Value | None) -> Value | None:
        if pair is None:
            return total
        return dot(s, pair, pow(root, exponent, Q), pow(root, -exponent, Q), total)

    def combine(name: str, a: Pair, b: Pair) -> Pair:
        return a if a is None or b is None else s.op(name, a, b)

    s.note("First layer: modulo u^3 - 1, and modulo u^6 + u^3 + 1")
    i, j, last = sorted((1, 4, 7), key=lambda index: pairs[index] is None)
    sums = combine("sadd16", combine("sadd16", pairs[i], pairs[j]), pairs[last])
    first, second = (combine("ssub16", pairs[index], pairs[last]) for index in (i, j))
    for residue in range(3):
        s.note(f"Second layer: the points {residue}, {residue + 3} and {residue + 6}")
        start = term(pairs[3], 3 * residue, x0)
        for k in range(residue, 9, 3):
            value = (
                term(second, j * k, term(first, i * k, start)) if residue else term(sums, k, start)
            )
            assert value
            yield k, value


def _gather(s: Stage, source: Value, offsets: Mapping[int, int], size: int) -> dict[int, Pair]:
    """Loads a column as the operands of _radix9, pairs and x0 at index 0, and moves nine on."""
    signed = "ldrsb" if size == 1 else "ldrsh"
    alone = {j for j in (1, 4, 7, 3) if size == 2 and 9 - j not in offsets}
    x = {j: s.load("ldrh" if j in alone else signed, source, at) for j, at in offsets.items()}
    s.advance(source, 9 * size)

    def pair(j: int) -> Pair:
        if 9 - j in x:
            return pack(s, x[j], x[9 - j]) if j in x else s.op("lsl", x[9 - j], "#16")
        return s.op("uxth", x[j]) if j in x and j not in alone else x.get(j)

    return {0: x.get(0)} | {j: pair(j) for j in (1, 4, 7, 3)}


def _steps_between(places: list[int]) -> list[int]:
    return [after - before for before, after in zip([0, *places], places, strict=False)]


def radix9(name: str, size: int) -> Stage:
    """Column r holds coefficients r, r + 170, ... Which are zero, and where, depends on r."""
    kind = "ternary" if size == 1 else "centred"
    s = Stage(name, f"(rows, f): permutes a {kind} f, and evaluates it at the nine points of u.", 2)
    rows, f = s.arguments
    boundary = P - 4 * COLUMNS
    runs = [range(r, boundary, 9) for r in range(9)]
    runs += [range(r, COLUMNS, 9) for r in range(boundary, boundary + 9)]
    places = [
        VECTOR17 * ORDER10.index(r % 10) + 2 * ORDER17.index(r % 17) for run in runs for r in run
    ]
    steps = s.table(
        "Bytes from each column's outputs to the next's.", ".hword", _steps_between(places)
    )
    position = 0
    for run in runs:
        s.note(f"Columns {run[0]}, {run[1]}, ..., {run[-1]}")
        s.advance(f, size * (run[0] - position))
        with s.loop(f, size * 9 * len(run)):
            step = s.load("ldrsh", steps, 0)
            s.advance(steps, 2)
            x = _gather(s, f, {n % 9: size * (n - run[0]) for n in range(run[0], P, COLUMNS)}, size)
            s.advance(rows, step)
            for k, value in _radix9(s, ROOT9, x, x[0]):
                small = size == 1 or k == 0
                s.store("strh", value if small else reduce(s, value), rows, ROW * ORDER9.index(k))
        position = run[-1] + 9
    return s


def radix9_inverse() -> Stage:
    s = Stage("mr1530_radix9_inverse", "(c, columns): interpolates along u, into natural order.", 2)
    c, columns = s.arguments
    runs = [range(r, COLUMNS, 9) for r in range(9)]
    places = [
        VECTOR9 * (10 * ORDER17.index(r % 17) + ORDER10.index(r % 10)) for run in runs for r in run
    ]
    s.advance(columns, places[0])
    distances = [*_steps_between(places)[1:], 0]
    steps = s.table("Bytes from each column's inputs to the next's.", ".hword", distances)
    position = 0
    for run in runs:
        s.note(f"Columns {run[0]}, {run[1]}, ..., {run[-1]}")
        s.advance(c, 2 * (run[0] - position))
        offsets = {(run[0] + n) % 9: 2 * n for n in range(0, 9 * COLUMNS, COLUMNS)}
        with s.loop(c, 18 * len(run)):
            step = s.load("ldrsh", steps, 0)
            s.advance(steps, 2)
            pairs = {j: s.load("ldr", columns, 2 * ORDER9.index(j)) for j in (1, 4, 7, 3)}
            x0 = s.load("ldrsh", columns, 2 * ORDER9.index(0))
            s.advance(columns, step)
            for k, value in _radix9(s, pow(ROOT9, -1, Q), pairs, x0):
                s.store("strh", reduce(s, value) if k else value, c, offsets[k])
            s.advance(c, 18)
        position = run[-1] + 9
    return s


def _rader17(s: Stage, root: int, words: list[Value], x0: Value) -> Iterator[tuple[int, Value]]:
    """Yields each k and the value at root^k, from coefficients in ORDER17.

    The value at root^(3^i) is x0 + sum(x[3^j] * root^(3^(i + j))): a cyclic correlation of length
    16, which splits into a cyclic and a negacyclic one of length 8. A word holds terms j and j + 4,
    so four words of constants, crossed or subtracted, serve each half.
    """

    def constants(m: int, sign: int) -> tuple[int, ...]:
        powers = (pow(3, m + k, 17) for k in (0, 4))
        return tuple((pow(root, e, Q) + sign * pow(root, -e, Q)) * pow(2, -1, Q) for e in powers)

    sums, differences = [], []
    for a, b in zip(words[:4], words[4:], strict=True):
        sums.append(s.op("sadd16", a, b))
        differences.append(s.op("ssub16", a, b))
    total = x0
    for word in sums:
        total = dot(s, word, 1, 1, total)
    yield 0, total
    s.note("The cyclic half")
    cyclic = {}
    for i in range(-4, 4):
        total = x0
        for j, word in enumerate(sums):
            low, high = constants(i + j, 1)
            total = dot(s, word, low, high, total)
        cyclic[i] = total
    s.note("The negacyclic half, added and subtracted")
    for i, half in reversed(cyclic.items()):
        total = half
        for j, word in enumerate(differences):
            turns, m = divmod(i + j, 4)
            constant = s.constant(packed(*constants(m, -1)))
            operands = (constant, word) if turns < 0 else (word, constant)
            total = dual(s, "sdx" if turns else "ad", *operands, total)
        opposite = s.op("rsb", total, half, "lsl #1")
        yield pow(3, i, 17), total
        yield pow(3, i + 8, 17), opposite


def rader17(name: str, comment: str, root: int, strides: tuple[int, int, int]) -> Stage:
    """The strides are the bytes between outputs along u, v and w."""
    s = Stage(name, comment, 2)
    out, rows = s.arguments
    along_u, along_v, along_w = strides
    with s.loop(rows, 9 * ROW):
        with s.loop(out, 10 * along_w, copies=2):
            words = [s.load("ldr", rows, 4 * k) for k in range(8)]
            x0 = s.load("ldrsh", rows, 32)
            s.advance(rows, VECTOR17)
            for k, value in _rader17(s, root, words, x0):
                s.store("strh", reduce(s, value), out, along_v * ORDER17.index(k))
            s.advance(out, along_w)
        s.advance(out, along_u - 10 * along_w)
    return s


def products() -> Stage:
    comment = "(rows, a, b): multiplies modulo w^10 - 1, from the last row: rows may be a + ROW."
    s = Stage("mr1530_products", comment.replace("ROW", f"{ROW} bytes"), 3)
    rows, a, b = s.arguments
    for pointer in s.arguments:
        s.advance(pointer, 8 * ROW)
    with s.loop(rows, -9 * ROW):
        with s.loop(rows, 2 * 17):
            x = [s.load("ldr", a, 4 * j) for j in range(5)]
            s.advance(a, VECTOR10)
            y = [s.load("ldr", b, 4 * j) for j in range(5)]
            s.advance(b, VECTOR10)
            for slot in range(10):
                total = None
                for j in range(5):
                    total = dual(s, "adx" if slot % 2 else "ad", x[j], y[slot // 2 - j], total)
                assert total
                s.store("strh", reduce(s, total), rows, VECTOR17 * slot)
            s.advance(rows, 2)
        s.advance(rows, -ROW - 2 * 17)
        s.advance(a, -ROW - 17 * VECTOR10)
        s.advance(b, -ROW - 17 * VECTOR10)
    return s


def outputs() -> dict[str, str]:
    small, big = radix9("mr1530_radix9_small", 1), radix9("mr1530_radix9", 2)
    forward = rader17(
        "mr1530_rader17",
        f"(points, rows): evaluates along v, row by row: points may be rows - {ROW} bytes.",
        ROOT17,
        (ROW, VECTOR10, 2),
    )
    inverse = rader17(
        "mr1530_rader17_inverse",
        "(columns, rows): interpolates along v.",
        pow(ROOT17, -1, Q),
        (2, 10 * VECTOR9, VECTOR9),
    )
    multiply, last, finish = products(), radix9_inverse(), fold("mr1530_fold", 153)

    # The transform of f slides down a row, and its product slides back up.
    points, rows, g_points = 0, ROW, 10 * ROW
    spare = g_points + 9 * ROW

    def times_g(h: str, f: str, columns: int) -> list[Call]:
        return [
            (big, rows, f),
            (forward, points, rows),
            (multiply, rows, points, g_points),
            (inverse, columns, rows),
            (last, rows, columns),
            (finish, h, rows),
        ]

    transform_g: list[Call] = [(small, rows, "g"), (forward, g_points, rows)]
    single = Product(g_points + COLUMNS * VECTOR9, transform_g + times_g("h", "f", g_points))
    both = transform_g + times_g("h0", "f0", spare) + times_g("h1", "f1", spare)
    return files(__name__, __doc__, single, Product(spare + COLUMNS * VECTOR9, both))
