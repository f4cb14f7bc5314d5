"""Micro-ops of the instructions that compute on vector registers: Neon and floating point."""

from collections.abc import Sequence

from kemrig.emulator.a72.uop import (
    EITHER_F,
    F0,
    F1,
    FLAGS,
    TEMPORARY,
    VECTOR_ACCUMULATE,
    VECTOR_MULTIPLY,
    L,
    Registers,
    Uop,
    all_registers,
    is_general,
    is_quad,
    one_of,
    registers,
)

_TEMPORARY = (TEMPORARY,)
_KEEPS_PART_OF_RESULT = "(r?shrn|xtn|r?(add|sub)hn|[su]q(r?shru?n|xtu?n))2|bsl|bi[tf]|s[lr]i"
_SIMPLE = (
    "add|sub|neg|abs|addp|and|bic|eor|orr|orn|mvn|not|f?mov|movi|mvni|ins|dup|ext|xtn2?|cnt|cl[sz]"
    "|rbit|fneg|fabs|rev(16|32|64)|(trn|zip|uzp)[12]|cm(eq|ge|gt|hi|hs|le|lt|tst)|r?(add|sub)hn2?"
    "|suqadd|usqadd|[su]((add|sub)[lw]2?|addlp|r?hadd|hsub|q(add|sub|neg|abs)|(max|min)p?|abdl?2?)"
)


def crack_vector(name: str, operands: Sequence[str]) -> list[Uop]:
    results, sources = registers(operands[0]), all_registers(operands[1:])
    if any(map(is_general, operands[:2])):
        return _between_files(name, operands[0], sources, results)
    quad = is_quad(operands[0])
    if one_of("tb[lx]", name):
        steps = len(registers(operands[1])) + quad
        return _table_lookup(steps, sources + results * (name == "tbx"), results)
    if (
        one_of(_KEEPS_PART_OF_RESULT, name)
        or operands[0].endswith("]")
        or (one_of("orr|bic", name) and operands[1][0] == "#")
    ):
        sources += results
    if one_of(_SIMPLE, name):
        return [Uop(EITHER_F, 3, sources, results)]
    if one_of("bsl|bi[tf]", name):
        return [Uop(EITHER_F, 3, sources, results, 1 + quad)]
    if one_of("[su]?addl?v|[su](max|min)v", name):
        if operands[1].endswith((".4h", ".4s")):
            return [Uop(F1, 3, sources, results)]
        return [Uop(F1, 3, sources, _TEMPORARY), Uop(EITHER_F, 3, _TEMPORARY, results)]
    return (
        _multiply(name, quad, sources, results)
        or _shift(name, quad, operands[-1][0] == "#", sources, results)
        or _floating_point(name, operands[0], sources, results)
    )


def _between_files(name: str, target: str, sources: Registers, results: Registers) -> list[Uop]:
    """Moves between general and vector registers go through the load pipe."""
    if is_general(target):
        if one_of("fcvt[amnpz][su]", name):
            return [Uop(EITHER_F, 3, sources, _TEMPORARY), Uop(L, 5, _TEMPORARY, results)]
        return [Uop(L, 5, sources, results)] if one_of("[usf]?mov", name) else []
    other_lanes = results if target.endswith("]") else ()
    if name == "fmov":
        return [Uop(L, 5, sources + other_lanes, results)]
    if one_of("mov|ins|dup|[su]cvtf", name):
        return [Uop(L, 5, sources, _TEMPORARY), Uop(EITHER_F, 3, _TEMPORARY + other_lanes, results)]
    return []


def _table_lookup(steps: int, sources: Registers, results: Registers) -> list[Uop]:
    """A chain of one step for each table register, and one more for 16 bytes."""
    return [
        Uop(EITHER_F, 3, _TEMPORARY if k else sources, results if k == steps - 1 else _TEMPORARY)
        for k in range(steps)
    ]


def _multiply(name: str, quad: bool, sources: Registers, results: Registers) -> list[Uop]:
    if one_of("mul|pmul|sqr?dmulh", name):
        forwarding = VECTOR_MULTIPLY if name == "mul" else 0
        return [Uop(F0, 4 + quad, sources, results, 1 + quad, forwarding=forwarding)]
    if one_of("ml[as]", name):
        return [Uop(F0, 4 + quad, sources, results, 1 + quad, results[0], VECTOR_MULTIPLY)]
    if one_of("([sup]|sqd)mull2?", name):
        return [Uop(F0, 4, sources, results, forwarding=VECTOR_MULTIPLY)]
    if one_of("([su]|sqd)ml[as]l2?", name):
        return [Uop(F0, 4, sources, results, 1, results[0], VECTOR_MULTIPLY)]
    return []


def _shift(
    name: str, quad: bool, by_constant: bool, sources: Registers, results: Registers
) -> list[Uop]:
    """Shifts, and the accumulating additions that share their pipe."""
    if one_of("[su](r?sra|adalp|abal2?)", name):
        return [Uop(F1, 4, sources, results, 1, results[0], VECTOR_ACCUMULATE)]
    if one_of("[su]aba", name):
        return [Uop(F1, 4 + quad, sources, results, 1 + quad, results[0], VECTOR_ACCUMULATE)]
    if one_of("shl|[su]shr|shrn2?|[su]?shll2?|[su]xtl2?", name):
        return [Uop(F1, 3, sources, results)]
    if one_of("s[lr]i|[su]shl", name):
        return [Uop(F1, 3 + quad, sources, results, 1 + quad)]
    if one_of("[su](q|r|qr)shl", name) and not by_constant:
        return [Uop(F1, 4 + quad, sources, results, 1 + quad)]
    if one_of("[su]rshr|rshrn2?|[su]q(r?shru?n2?|xtu?n2?|shlu?)", name):
        return [Uop(F1, 4, sources, results)]
    return []


def _floating_point(name: str, target: str, sources: Registers, results: Registers) -> list[Uop]:
    """Scalar arithmetic only. The model has no figures for vectors of floats."""
    if target[0] == "v":
        return []
    if one_of("fcmpe?", name):
        return [Uop(F1, 3, results + sources, (FLAGS,))]
    if one_of("fccmpe?", name):
        return [Uop(F1, 3, (*results, *sources, FLAGS), (FLAGS,))]
    if name == "fcsel":
        return [Uop(EITHER_F, 3, (*sources, FLAGS), results)]
    if one_of("fcvt([amnpz][su])?|[su]cvtf|frint[aimnpxz]|f(max|min)(nm)?", name):
        return [Uop(EITHER_F, 3, sources, results)]
    if one_of("fadd|fsub|fabd|fn?mul", name):
        return [Uop(EITHER_F, 4, sources, results)]
    if one_of("fn?m(add|sub)", name):
        return [Uop(EITHER_F, 7, sources, results)]
    if one_of("fdiv|fsqrt", name):  # data dependent: a typical figure
        cycles = 12 if target[0] == "d" else 8
        return [Uop(F1 if name == "fsqrt" else F0, cycles, sources, results, cycles - 2)]
    return []
