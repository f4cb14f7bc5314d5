"""Crack an instruction's text into Cortex-A72 micro-ops.

Latencies and occupancies are recalled from the Cortex-A72 Software Optimization Guide. Those of
integer and Neon code were compared with the tables of SLOTHY and LLVM.
"""

from collections.abc import Sequence

from kemrig.emulator.a72.crack_vector import crack_vector
from kemrig.emulator.a72.uop import (
    EITHER_F,
    EITHER_I,
    FLAGS,
    LINK,
    NO_REGISTER,
    SCALAR_MULTIPLY,
    TEMPORARY,
    V0,
    B,
    L,
    M,
    Registers,
    S,
    Uop,
    all_registers,
    is_general,
    one_of,
    registers,
)

_BYTES = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}
_TEMPORARY = (TEMPORARY,)


def crack(name: str, operands: Sequence[str]) -> list[Uop]:
    """The micro-ops of one instruction, or none if the model cannot time it."""
    if one_of(r"b|b\..*|[ct]bn?z|blr?|br|ret", name):
        return _branch(name, operands)
    # Pointer authentication and branch targets lie in the hint space: to this core they are nops.
    if one_of("nop|yield|hint|csdb|bti|(pac|aut)i[ab](sp|z|1716)|xpaclri|svc", name):
        return [Uop(EITHER_I, 1)]
    if not operands:
        return []
    if name == "dc" and operands[0] == "zva":
        return [Uop(S, 1, registers(operands[1]), occupancy=8)]
    if one_of("(ld|st)(u?r(s?[bhw])?|n?p(sw)?|[1-4]r?)|prfu?m", name):
        return _memory(name, operands)
    if any(register >= V0 for register in all_registers(operands)):
        return crack_vector(name, operands)
    return _scalar(name, operands)


def _branch(name: str, operands: Sequence[str]) -> list[Uop]:
    link = Uop(EITHER_I, 1, (), (LINK,))
    sources = all_registers(operands)
    if name == "bl":
        return [link, Uop(B, 1)]
    if name == "blr":
        return [Uop(B, 1, sources), link]
    if name == "ret":
        return [Uop(B, 1, sources or (LINK,))]
    return [Uop(B, 1, (FLAGS,) if name.startswith("b.") else sources)]


def _memory(name: str, operands: Sequence[str]) -> list[Uop]:
    at = next((k for k, operand in enumerate(operands) if operand[0] == "["), None)
    if at is None:  # a literal
        target = operands[0]
        latency = 4 if is_general(target) else 5
        return [Uop(L, latency, (), registers(target), size=_BYTES.get(target[0], 8))]
    data, address, increment = operands[:at], operands[at], operands[at + 1 :]
    base = registers(address)
    if name.startswith("prf"):
        return [Uop(L, 4, base)]
    if one_of("(ld|st)[1-4]r?", name):
        uops = _structure(name, data[0], base)
    elif len(base) == 2 and address.endswith(("#1]", "#4]")):  # an index scaled by 2 or 16
        uops = [Uop(EITHER_I, 1, base, _TEMPORARY), *_transfer(name, data, _TEMPORARY)]
    else:
        uops = _transfer(name, data, base)
    if increment or address.endswith("!"):
        uops.append(Uop(EITHER_I, 1, base + all_registers(increment), base[:1]))
    return uops


def _transfer(name: str, data: Sequence[str], base: Registers) -> list[Uop]:
    """A load or store of one register or a pair."""
    size = 4 if name.endswith("sw") else _BYTES[name[-1] if name[-1] in "bh" else data[0][0]]
    total = size * len(data)
    if name.startswith("ld"):
        if total <= 16:
            return [Uop(L, 4 if is_general(data[0]) else 5, base, all_registers(data), size=total)]
        return [
            Uop(L, 5, base, registers(operand), offset=size * k, size=size)
            for k, operand in enumerate(data)
        ]
    if total <= 8:
        return [Uop(S, 1, base + all_registers(data), size=total)]
    return [
        Uop(S, 1, base + registers(operand), occupancy=size // 8, offset=size * k, size=size)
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
            return [Uop(EITHER_F, 3, vectors, _TEMPORARY), Uop(S, 1, base + _TEMPORARY, size=size)]
        merges = [Uop(EITHER_F, 3, _TEMPORARY if lanes else (TEMPORARY, v), (v,)) for v in vectors]
        return [Uop(L, 5, base, _TEMPORARY, size=size), *merges]

    size = int(lanes) * element
    permutes = name[2] != "1" and element != 8
    uops = []
    for k, vector in enumerate(vectors):
        value = _TEMPORARY if permutes else (vector,)
        if load:
            uops.append(Uop(L, 5, base, value, offset=k * size, size=size))
            continue
        if permutes:
            uops.append(Uop(EITHER_F, 3, vectors, _TEMPORARY))
        uops.append(Uop(S, 1, base + value, occupancy=size // 8, offset=k * size, size=size))
    if load and permutes:
        uops += [Uop(EITHER_F, 3, _TEMPORARY, (vector,)) for vector in vectors]
    return uops


def _scalar(name: str, operands: Sequence[str]) -> list[Uop]:
    results, sources = registers(operands[0]), all_registers(operands[1:])
    wide = operands[0][0] != "w"
    if one_of("cmp|cmn|tst|ccmp|ccmn", name):
        results, sources = (FLAGS,), results + sources
    if one_of("(add|sub|and|bic|neg|adc|sbc|ngc)s", name):
        results += (FLAGS,)

    if one_of("ccm[pn]|cs(el|inc|inv|neg|etm?)|cinc|cinv|cneg|(adc|sbc|ngc)s?", name):
        return [Uop(EITHER_I, 1, (*sources, FLAGS), results)]
    if one_of("(add|sub|and|bic|neg)s?|orr|orn|eor|eon|mvn|cmp|cmn|tst", name):
        modifier = operands[-1].startswith(("lsl", "lsr", "asr", "ror", "sxt", "uxt"))
        if modifier and operands[-2][0] != "#":
            return [Uop(M, 2, sources, results)]
        return [Uop(EITHER_I, 1, sources, results)]
    if one_of("mov[zn]?|adrp?|lsl|lsr|asr|ror|[su]xt[bhw]|[su]bf(x|iz|m)|mrs", name):
        return [Uop(EITHER_I, 1, sources, results)]
    if one_of("cl[zs]|rbit|rev(16|32)?", name):
        return [Uop(EITHER_I, 1, sources, results)]
    if name == "movk":
        return [Uop(EITHER_I, 1, results, results)]
    if one_of("bfi|bfxil|bfm|bfc", name):
        return [Uop(M, 2, sources + results, results)]
    if one_of("crc32c?[bhwx]", name):
        return [Uop(M, 2, sources, results)]
    if name == "extr":
        return [Uop(EITHER_I, 1, sources, _TEMPORARY), Uop(M, 2, _TEMPORARY, results)]
    if one_of("[su]?(mul|mneg|madd|msub)l?", name):
        latency, occupancy = (5, 3) if wide and name[0] not in "su" else (3, 1)
        addend = sources[2] if len(sources) > 2 else NO_REGISTER
        return [Uop(M, latency, sources[:2], results, occupancy, addend, SCALAR_MULTIPLY)]
    if one_of("[su]mulh", name):
        return [Uop(M, 6, sources, results, 4)]
    if one_of("[su]div", name):  # the middle of 4 to 20 cycles, or of 4 to 12
        cycles = 12 if wide else 8
        return [Uop(M, cycles, sources, results, cycles)]
    return []
