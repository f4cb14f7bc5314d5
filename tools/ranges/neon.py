"""Writes the stand-in arm_neon.h. An intrinsic that is not listed here does not compile."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from tools.ranges.stand_ins import PREAMBLE, Vector, function, lanewise

PLAIN = {
    "add": "add(a, b)",
    "sub": "sub(a, b)",
    "neg": "sub(constant(0), a)",
    "mvn": "sub(constant(-1), a)",
    "mul": "mul(a, b)",
    "mla": "add(a, mul(b, c))",
    "mls": "sub(a, mul(b, c))",
    "qdmulh": "saturate(floor(long_mul(a, b, LANE), BITS - 1), LANE)",
    "qrdmulh": "saturate(round(long_mul(a, b, LANE), BITS - 1), LANE)",
    "hadd": "floor(add(seen(a), seen(b)), 1)",
    "rhadd": "round(add(seen(a), seen(b)), 1)",
    "hsub": "floor(sub(seen(a), seen(b)), 1)",
    "max": "max(seen(a), seen(b))",
    "min": "sub(add(a, b), max(seen(a), seen(b)))",
    "abs": "max(seen(a), sub(constant(0), a))",
    "and": "and(a, b, LANE)",
    "bic": "sub(a, and(a, b, LANE))",
    "orr": "sub(add(a, b), and(a, b, LANE))",
    "eor": "sub(add(a, b), mul(and(a, b, LANE), constant(2)))",
    "shl_n": "mul(a, constant((int64_t)1 << n))",
    "shr_n": "floor(seen(a), n)",
    "rshr_n": "round(seen(a), n)",
    "sra_n": "add(a, floor(seen(b), n))",
    "rsra_n": "add(a, round(seen(b), n))",
}
COMPARING = {
    "clt": "less(seen(a), seen(b))",
    "cgt": "less(seen(b), seen(a))",
    "cle": "less(seen(a), add(seen(b), constant(1)))",
    "cge": "less(seen(b), add(seen(a), constant(1)))",
    "ceq": "sub(sub(constant(-1), less(seen(a), seen(b))), less(b, a))",
    "cltz": "less(seen(a), constant(0))",
    "cgtz": "less(constant(0), seen(a))",
}
# Here w is an argument that is already wide.
WIDENING = {
    "movl": "seen(a)",
    "shll_n": "mul(seen(a), constant((int64_t)1 << n))",
    "addl": "add(seen(a), seen(b))",
    "subl": "sub(seen(a), seen(b))",
    "addw": "add(w, seen(a))",
    "subw": "sub(w, seen(a))",
    "mull": "long_mul(a, b, LANE)",
    "mlal": "add(w, long_mul(a, b, LANE))",
    "mlsl": "sub(w, long_mul(a, b, LANE))",
}
NARROWING = {
    "movn": "a",
    "shrn_n": "floor(seen(a), n)",
    "rshrn_n": "round(seen(a), n)",
    "addhn": "floor(seen(add(a, b)), BITS / 2)",
    "subhn": "floor(seen(sub(a, b)), BITS / 2)",
}
# Those whose last argument may also be a scalar, or one lane of a vector.
BY_ELEMENT = {"mul", "mla", "mls", "qdmulh", "qrdmulh", "mull", "mlal", "mlsl"}
# The lane, among those of a and then of b, that becomes lane i of the result.
PERMUTING = {
    "zip1": "i / 2 + i % 2 * LANES",
    "zip2": "i / 2 + i % 2 * LANES + LANES / 2",
    "uzp1": "2 * i",
    "uzp2": "2 * i + 1",
    "trn1": "i - i % 2 + i % 2 * LANES",
    "trn2": "i - i % 2 + i % 2 * LANES + 1",
}


VECTORS = [Vector(*shape) for shape in product((True, False), (8, 16, 32, 64), (8, 16))]


def _arithmetic(
    key: str, infix: str, formula: str, source: Vector, result: Vector
) -> Iterator[str]:
    """One operation, with its scalar and lane forms."""
    stem, immediate = key.removesuffix("_n"), key.endswith("_n")
    names = [name for name in "wabc" if re.search(rf"\b{name}\b", formula)]
    lane = f"i + {source.lanes - result.lanes}"
    parameters = [f"{result if name == 'w' else source} {name}" for name in names]
    lanes = {name: result.get(name) if name == "w" else source.get(name, lane) for name in names}
    last = names[-1]
    if immediate:
        forms = {"_n": ([parameters[-1], "int n"], lanes[last])}
    else:
        forms = {"": ([parameters[-1]], lanes[last])}
    if stem in BY_ELEMENT and source.bits > 8:
        forms["_n"] = ([f"{source.scalar} {last}"], f"sym_constant({last})")
        for holder in (replace(source, size=8), replace(source, size=16)):
            forms[f"_lane{holder.q}"] = ([f"{holder} {last}", "int n"], holder.get(last, "n"))
    for form, (tail, value) in forms.items():
        body = lanewise(formula, source, result, lanes | {last: value})
        name = f"v{stem}{infix}{form}_{source.suffix}"
        yield function(result, name, parameters[:-1] + tail, body)


def _calculations(v: Vector) -> Iterator[str]:
    unsigned = replace(v, signed=False)
    for key, formula in PLAIN.items():
        if v.bits < 64 or key in ("add", "sub", "neg", "shl_n") or (v.signed and "shr" in key):
            yield from _arithmetic(key, v.q, formula, v, v)
    mask = {"a": replace(v, signed=True).get("a"), "b": v.get("b"), "c": v.get("c")}
    parameters = [f"{unsigned} a", f"{v} b", f"{v} c"]
    body = lanewise("select(a, b, c)", v, v, mask)
    yield function(v, f"vbsl{v.q}_{v.suffix}", parameters, body)
    if v.bits < 64:
        for key, formula in COMPARING.items():
            yield from _arithmetic(key, v.q, formula, v, unsigned)
        for key, formula in WIDENING.items():
            wide = Vector(v.signed, 2 * v.bits, 16)
            yield from _arithmetic(key, "_high" if v.q else "", formula, v, wide)
    if v.bits > 8 and v.q:
        half, whole = Vector(v.signed, v.bits // 2, 8), Vector(v.signed, v.bits // 2, 16)
        for key, formula in NARROWING.items():
            yield from _arithmetic(key, "", formula, v, half)
            high = re.sub(r"(_n)?$", r"_high\1", key, count=1)
            yield (
                f"#define v{high}_{v.suffix}(low, ...) "
                f"vcombine_{whole.suffix}(low, v{key}_{v.suffix}(__VA_ARGS__))"
            )


def _permutations(v: Vector) -> Iterator[str]:
    def gather(name: str, parameters: list[str], lane: str) -> str:
        source = f"(j < {v.lanes} ? a : b)" if f"{v} b" in parameters else "a"
        step = f"int j = {lane}; {v.move('r', 'i', source, f'j % {v.lanes}')}"
        if name == "uzp2":
            step += f"; sym_extract(r.bytes, i, {v.bits}, {v.signed:d})"
        body = v.each(step.replace("LANES", str(v.lanes)))
        return function(v, f"v{name}{v.q}_{v.suffix}", parameters, body)

    pair = [f"{v} a", f"{v} b"]
    for name, lane in PERMUTING.items():
        yield gather(name, pair, lane)
    for name in ("zip", "uzp", "trn"):
        body = ";".join(f"r.val[{k}] = v{name}{k + 1}{v.q}_{v.suffix}(a, b)" for k in (0, 1))
        yield function(v.several(2), f"v{name}{v.q}_{v.suffix}", pair, body)
    yield gather("ext", [*pair, "int n"], "i + n")
    for group in (16, 32, 64):
        if group > v.bits:
            yield gather(f"rev{group}", pair[:1], f"i ^ {group // v.bits - 1}")
    body = f"r = vadd{v.q}_{v.suffix}(vuzp1{v.q}_{v.suffix}(a, b), vuzp2{v.q}_{v.suffix}(a, b))"
    yield function(v, f"vpadd{v.q}_{v.suffix}", pair, body)
    if v.bits == 8:
        for count in (1, 2, 3, 4):
            table = replace(v, size=16)
            row = "a" if count == 1 else "a.val[j / 16]"
            indices = replace(v, signed=False)
            step = f"int j = sym_known({indices.get('b')}); if (j < {16 * count}) "
            parameters = [f"{table if count == 1 else table.several(count)} a", f"{indices} b"]
            body = v.each(step + v.move("r", "i", row, "j % 16"))
            yield function(v, f"vqtbl{count}{v.q}_{v.suffix}", parameters, body)


def _moves(v: Vector) -> Iterator[str]:
    scalar = f"sym_set(r.bytes, i, {v.bits}, sym_constant(x))"
    for name in ("dup", "mov"):
        yield function(v, f"v{name}{v.q}_n_{v.suffix}", [f"{v.scalar} x"], v.each(scalar))
    parameters = [f"{v.scalar} x", f"{v} a", "int i"]
    yield function(v, f"vset{v.q}_lane_{v.suffix}", parameters, f"r = a; {scalar}")
    body = f"r = sym_known({v.get('a')})"
    yield function(v.scalar, f"vget{v.q}_lane_{v.suffix}", parameters[1:], body)
    for holder in (replace(v, size=8), replace(v, size=16)):
        form, source = f"{v.q}_lane{holder.q}_{v.suffix}", [f"{holder} b", "int n"]
        body = v.move("r", "i", "b", "n")
        yield function(v, f"vdup{form}", source, v.each(body))
        yield function(v, f"vcopy{form}", [f"{v} a", "int i", *source], f"r = a; {body}")
    for other in VECTORS:
        if other.size == v.size and other != v:
            name = f"vreinterpret{v.q}_{v.suffix}_{other.suffix}"
            yield function(v, name, [f"{other} a"], "__builtin_memcpy(&r, &a, sizeof r)")
    if not v.q:
        whole, upper = replace(v, size=16), f"i + {v.lanes}"
        for name, lane in (("low", "i"), ("high", upper)):
            body = v.each(v.move("r", "i", "a", lane))
            yield function(v, f"vget_{name}_{v.suffix}", [f"{whole} a"], body)
        body = v.each(f"{v.move('r', 'i', 'a', 'i')}; {v.move('r', upper, 'b', 'i')}")
        yield function(whole, f"vcombine_{v.suffix}", [f"{v} a", f"{v} b"], body)


def _transfers(v: Vector) -> Iterator[str]:
    def both(name: str, held: object, extra: list[str], loop: str, register: str, at: str) -> str:
        """A load and the matching store. `loop` has {} where one lane is moved."""
        lane, width = f"{register}.bytes + i * {v.bits // 8}", v.bits // 8
        load = loop.replace("{}", f"sym_load({lane}, p + {at}, {width})")
        store = loop.replace("{}", f"sym_store(p + {at}, {lane}, {width})")
        kept, start = ([f"{held} a", *extra], "r = a; ") if extra else ([], "")
        return function(held, f"vld{name}", [f"const {v.scalar} *p", *kept], start + load) + (
            function("void", f"vst{name}", [f"{v.scalar} *p", f"{held} r", *extra], store)
        )

    tail = f"{v.q}_{v.suffix}"
    yield both(f"1{tail}", v, [], v.each("{}"), "r", "i")
    yield both(f"1{v.q}_lane_{v.suffix}", v, ["int i"], "{}", "r", "0")
    body = v.each(f"sym_load(r.bytes + i * {v.bits // 8}, p, {v.bits // 8})")
    yield function(v, f"vld1{v.q}_dup_{v.suffix}", [f"const {v.scalar} *p"], body)
    for n in (2, 3, 4):
        held, rows = v.several(n), f"for (int k = 0; k < {n}; k++) "
        yield both(f"1{tail}_x{n}", held, [], rows + v.each("{}"), "r.val[k]", f"k * {v.lanes} + i")
        yield both(f"{n}{tail}", held, [], rows + v.each("{}"), "r.val[k]", f"i * {n} + k")
        yield both(f"{n}{v.q}_lane_{v.suffix}", held, ["int i"], rows + "{}", "r.val[k]", "k")


def header() -> str:
    lines = [PREAMBLE]
    for v in VECTORS:
        lines.append(f"typedef struct {{ sym_byte bytes[{v.size}]; }} {v};")
        lines += [f"typedef struct {{ {v} val[{n}]; }} {v.several(n)};" for n in (2, 3, 4)]
    for group in (_moves, _transfers, _calculations, _permutations):
        lines += [line for v in VECTORS for line in group(v)]
    return "\n".join(lines) + "\n"
