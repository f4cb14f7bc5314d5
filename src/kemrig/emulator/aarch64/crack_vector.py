"""Micro-ops of the instructions that compute on vector registers: Neon and floating point."""

from collections.abc import Sequence

from kemrig.emulator.aarch64.classes import Op
from kemrig.emulator.aarch64.uop import (
    FLAGS,
    TEMPORARY,
    VECTOR_ACCUMULATE,
    VECTOR_MULTIPLY,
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
        if name == "tbx":
            sources += results
        return _table_lookup(steps, sources, results)
    if (
        one_of(_KEEPS_PART_OF_RESULT, name)
        or operands[0].endswith("]")
        or (one_of("orr|bic", name) and operands[1][0] == "#")
    ):
        sources += results
    if one_of(_SIMPLE, name):
        return [Uop(Op.VECTOR, sources, results)]
    if one_of("bsl|bi[tf]", name):
        return [Uop(Op.SELECT_128 if quad else Op.SELECT_64, sources, results)]
    if one_of("[su]?addl?v|[su](max|min)v", name):
        if operands[1].endswith((".4h", ".4s")):
            return [Uop(Op.REDUCE, sources, results)]
        return [Uop(Op.REDUCE, sources, _TEMPORARY), Uop(Op.VECTOR, _TEMPORARY, results)]
    return (
        _multiply(name, quad, sources, results)
        or _shift(name, quad, operands[-1][0] == "#", sources, results)
        or _floating_point(name, operands[0], sources, results)
    )


def _between_files(name: str, target: str, sources: Registers, results: Registers) -> list[Uop]:
    """From general registers to vector ones, or back."""
    if is_general(target):
        if one_of("fcvt[amnpz][su]", name):
            return [
                Uop(Op.FLOAT_CONVERT, sources, _TEMPORARY),
                Uop(Op.CHANGE_FILE, _TEMPORARY, results),
            ]
        return [Uop(Op.CHANGE_FILE, sources, results)] if one_of("[usf]?mov", name) else []
    other_lanes = results if target.endswith("]") else ()
    if name == "fmov":
        return [Uop(Op.CHANGE_FILE, sources + other_lanes, results)]
    if one_of("mov|ins|dup|[su]cvtf", name):
        op = Op.FLOAT_CONVERT if name.endswith("cvtf") else Op.VECTOR
        move = Uop(Op.CHANGE_FILE, sources, _TEMPORARY)
        return [move, Uop(op, _TEMPORARY + other_lanes, results)]
    return []


def _table_lookup(steps: int, sources: Registers, results: Registers) -> list[Uop]:
    """A chain of one step for each table register, and one more for 16 bytes."""
    return [
        Uop(Op.TABLE_STEP, _TEMPORARY if k else sources, results if k == steps - 1 else _TEMPORARY)
        for k in range(steps)
    ]


def _multiply(name: str, quad: bool, sources: Registers, results: Registers) -> list[Uop]:
    op = Op.VECTOR_MULTIPLY_128 if quad else Op.VECTOR_MULTIPLY_64
    if one_of("mul|pmul|sqr?dmulh", name):
        forwarding = VECTOR_MULTIPLY if name == "mul" else 0
        return [Uop(op, sources, results, forwarding=forwarding)]
    if one_of("ml[as]", name):
        return [Uop(op, sources, results, results[0], VECTOR_MULTIPLY)]
    if one_of("([sup]|sqd)mull2?", name):
        return [Uop(Op.VECTOR_MULTIPLY_LONG, sources, results, forwarding=VECTOR_MULTIPLY)]
    if one_of("([su]|sqd)ml[as]l2?", name):
        return [Uop(Op.VECTOR_MULTIPLY_LONG, sources, results, results[0], VECTOR_MULTIPLY)]
    return []


def _shift(
    name: str, quad: bool, by_constant: bool, sources: Registers, results: Registers
) -> list[Uop]:
    """Shifts, and the accumulating additions."""
    if one_of("[su](r?sra|adalp|abal2?)", name):
        return [Uop(Op.ACCUMULATE, sources, results, results[0], VECTOR_ACCUMULATE)]
    if one_of("[su]aba", name):
        op = Op.DIFFERENCE_ACCUMULATE_128 if quad else Op.DIFFERENCE_ACCUMULATE_64
        return [Uop(op, sources, results, results[0], VECTOR_ACCUMULATE)]
    if one_of("shl|[su]shr|shrn2?|[su]?shll2?|[su]xtl2?", name):
        return [Uop(Op.SHIFT, sources, results)]
    if one_of("s[lr]i|[su]shl", name):
        return [Uop(Op.SHIFT_VARIABLE_128 if quad else Op.SHIFT_VARIABLE_64, sources, results)]
    if one_of("[su](q|r|qr)shl", name) and not by_constant:
        op = Op.SHIFT_VARIABLE_ROUNDING_128 if quad else Op.SHIFT_VARIABLE_ROUNDING_64
        return [Uop(op, sources, results)]
    if one_of("[su]rshr|rshrn2?|[su]q(r?shru?n2?|xtu?n2?|shlu?)", name):
        return [Uop(Op.SHIFT_ROUNDING, sources, results)]
    return []


def _floating_point(name: str, target: str, sources: Registers, results: Registers) -> list[Uop]:
    """Scalar arithmetic only. Vectors of floats have no class."""
    if target[0] == "v":
        return []
    if one_of("fcmpe?", name):
        return [Uop(Op.FLOAT_COMPARE, results + sources, (FLAGS,))]
    if one_of("fccmpe?", name):
        return [Uop(Op.FLOAT_COMPARE, (*results, *sources, FLAGS), (FLAGS,))]
    if name == "fcsel":
        return [Uop(Op.FLOAT_SELECT, (*sources, FLAGS), results)]
    if one_of("fcvt([amnpz][su])?|[su]cvtf|frint[aimnpxz]", name):
        return [Uop(Op.FLOAT_CONVERT, sources, results)]
    if one_of("f(max|min)(nm)?", name):
        return [Uop(Op.FLOAT_SELECT, sources, results)]
    if one_of("fadd|fsub|fabd", name):
        return [Uop(Op.FLOAT_ADD, sources, results)]
    if one_of("fn?mul", name):
        return [Uop(Op.FLOAT_MULTIPLY, sources, results)]
    if one_of("fn?m(add|sub)", name):
        return [Uop(Op.FLOAT_MULTIPLY_ADD, sources, results)]
    double = target[0] == "d"
    if name == "fdiv":
        return [Uop(Op.FLOAT_DIVIDE_64 if double else Op.FLOAT_DIVIDE_32, sources, results)]
    if name == "fsqrt":
        return [Uop(Op.FLOAT_ROOT_64 if double else Op.FLOAT_ROOT_32, sources, results)]
    return []
