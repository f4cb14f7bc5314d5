"""Crack an instruction's text into micro-ops, each with its class and registers."""

from collections.abc import Sequence

from kemrig.emulator.aarch64.classes import Op
from kemrig.emulator.aarch64.crack_vector import crack_vector
from kemrig.emulator.aarch64.uop import (
    FLAGS,
    LINK,
    NO_REGISTER,
    SCALAR_MULTIPLY,
    TEMPORARY,
    V0,
    Registers,
    Uop,
    all_registers,
    is_general,
    one_of,
    registers,
)

_BYTES = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}
_TEMPORARY = (TEMPORARY,)


def crack(name: str, operands: Sequence[str]) -> list[Uop]:
    """The micro-ops of one instruction, or none if it has no class."""
    if one_of(r"b|b\..*|[ct]bn?z|blr?|br|ret", name):
        return _branch(name, operands)
    # Pointer authentication and branch targets lie in the hint space: they are timed as nops.
    if one_of("nop|yield|hint|csdb|bti|(pac|aut)i[ab](sp|z|1716)|xpaclri|svc", name):
        return [Uop(Op.INTEGER)]
    if not operands:
        return []
    if name == "dc" and operands[0] == "zva":
        return [Uop(Op.ZERO_BLOCK, registers(operands[1]))]
    if one_of("(ld|st)(u?r(s?[bhw])?|n?p(sw)?|[1-4]r?)|prfu?m", name):
        return _memory(name, operands)
    if any(register >= V0 for register in all_registers(operands)):
        return crack_vector(name, operands)
    return _scalar(name, operands)


def _branch(name: str, operands: Sequence[str]) -> list[Uop]:
    link = Uop(Op.INTEGER, (), (LINK,))
    sources = all_registers(operands)
    if name == "bl":
        return [link, Uop(Op.BRANCH)]
    if name == "blr":
        return [Uop(Op.BRANCH, sources), link]
    if name == "ret":
        return [Uop(Op.BRANCH, sources or (LINK,))]
    return [Uop(Op.BRANCH, (FLAGS,) if name.startswith("b.") else sources)]


def _load(target: str) -> Op:
    return Op.LOAD if is_general(target) else Op.LOAD_VECTOR


def _store(size: int) -> Op:
    return Op.STORE_128 if size == 16 else Op.STORE


def _memory(name: str, operands: Sequence[str]) -> list[Uop]:
    at = next((k for k, operand in enumerate(operands) if operand[0] == "["), None)
    if at is None:  # a literal
        target = operands[0]
        return [Uop(_load(target), (), registers(target), size=_BYTES.get(target[0], 8))]
    data, address, increment = operands[:at], operands[at], operands[at + 1 :]
    base = registers(address)
    if name.startswith("prf"):
        return [Uop(Op.PREFETCH, base)]
    if one_of("(ld|st)[1-4]r?", name):
        uops = _structure(name, data[0], base)
    elif len(base) == 2 and address.endswith(("#1]", "#4]")):  # an index scaled by 2 or 16
        uops = [Uop(Op.INTEGER, base, _TEMPORARY), *_transfer(name, data, _TEMPORARY)]
    else:
        uops = _transfer(name, data, base)
    if increment or address.endswith("!"):
        uops.append(Uop(Op.INTEGER, base + all_registers(increment), base[:1]))
    return uops


def _transfer(name: str, data: Sequence[str], base: Registers) -> list[Uop]:
    """A load or store of one register or a pair."""
    size = 4 if name.endswith("sw") else _BYTES[name[-1] if name[-1] in "bh" else data[0][0]]
    total = size * len(data)
    if name.startswith("ld"):
        if total <= 16:
            return [Uop(_load(data[0]), base, all_registers(data), size=total)]
        return [
            Uop(Op.LOAD_VECTOR, base, registers(operand), offset=size * k, size=size)
            for k, operand in enumerate(data)
        ]
    if total <= 8:
        return [Uop(Op.STORE, base + all_registers(data), size=total)]
    return [
        Uop(_store(size), base + registers(operand), offset=size * k, size=size)
        for k, operand in enumerate(data)
    ]


def _structure(name: str, data: str, base: Registers) -> list[Uop]:
    """ld1 to ld4, ld1r to ld4r and st1 to st4."""
    vectors, load = registers(data), name.startswith("ld")
    arrangement = data[data.rindex(".") + 1 : data.index("}")]
    lanes, element = arrangement[:-1], _BYTES[arrangement[-1]]
    if not lanes or name.endswith("r"):  # one lane, or one element for all lanes
        size = len(vectors) * element
        if not load:
            return [
                Uop(Op.PERMUTE, vectors, _TEMPORARY),
                Uop(Op.STORE, base + _TEMPORARY, size=size),
            ]
        merges = [Uop(Op.PERMUTE, _TEMPORARY if lanes else (TEMPORARY, v), (v,)) for v in vectors]
        return [Uop(Op.LOAD_VECTOR, base, _TEMPORARY, size=size), *merges]

    size = int(lanes) * element
    permutes = name[2] != "1" and element != 8
    uops = []
    for k, vector in enumerate(vectors):
        value = _TEMPORARY if permutes else (vector,)
        if load:
            uops.append(Uop(Op.LOAD_VECTOR, base, value, offset=k * size, size=size))
            continue
        if permutes:
            uops.append(Uop(Op.PERMUTE, vectors, _TEMPORARY))
        uops.append(Uop(_store(size), base + value, offset=k * size, size=size))
    if load and permutes:
        uops += [Uop(Op.PERMUTE, _TEMPORARY, (vector,)) for vector in vectors]
    return uops


def _scalar(name: str, operands: Sequence[str]) -> list[Uop]:
    results, sources = registers(operands[0]), all_registers(operands[1:])
    wide = operands[0][0] != "w"
    if one_of("cmp|cmn|tst|ccmp|ccmn", name):
        results, sources = (FLAGS,), results + sources
    if one_of("(add|sub|and|bic|neg|adc|sbc|ngc)s", name):
        results += (FLAGS,)

    if one_of("ccm[pn]|cs(el|inc|inv|neg|etm?)|cinc|cinv|cneg|(adc|sbc|ngc)s?", name):
        return [Uop(Op.INTEGER, (*sources, FLAGS), results)]
    if one_of("(add|sub|and|bic|neg)s?|orr|orn|eor|eon|mvn|cmp|cmn|tst", name):
        modifier = operands[-1].startswith(("lsl", "lsr", "asr", "ror", "sxt", "uxt"))
        if modifier and operands[-2][0] != "#":
            return [Uop(Op.INTEGER_SHIFTED, sources, results)]
        return [Uop(Op.INTEGER, sources, results)]
    if one_of("mov[zn]?|adrp?|lsl|lsr|asr|ror|[su]xt[bhw]|[su]bf(x|iz|m)|mrs", name):
        return [Uop(Op.INTEGER, sources, results)]
    if one_of("cl[zs]|rbit|rev(16|32)?", name):
        return [Uop(Op.INTEGER, sources, results)]
    if name == "movk":
        return [Uop(Op.INTEGER, results, results)]
    if one_of("bfi|bfxil|bfm|bfc", name):
        return [Uop(Op.BIT_FIELD_INSERT, sources + results, results)]
    if one_of("crc32c?[bhwx]", name):
        return [Uop(Op.CRC, sources, results)]
    if name == "extr":
        return [Uop(Op.INTEGER, sources, _TEMPORARY), Uop(Op.EXTRACT, _TEMPORARY, results)]
    if one_of("[su]?(mul|mneg|madd|msub)l?", name):
        op = Op.MULTIPLY_64 if wide and name[0] not in "su" else Op.MULTIPLY_32
        addend = sources[2] if len(sources) > 2 else NO_REGISTER
        return [Uop(op, sources[:2], results, addend, SCALAR_MULTIPLY)]
    if one_of("[su]mulh", name):
        return [Uop(Op.MULTIPLY_HIGH, sources, results)]
    if one_of("[su]div", name):
        return [Uop(Op.DIVIDE_64 if wide else Op.DIVIDE_32, sources, results)]
    return []
