"""How secrets move through A64's general instructions, and through its loads and stores."""

import functools
import re

import capstone
from unicorn import arm64_const as arm64

from kemrig.emulator.aarch64 import taint_vector
from kemrig.emulator.aarch64.taint_operands import SP, Register, is_register, register
from kemrig.emulator.memory import Memory
from kemrig.emulator.results import Leak
from kemrig.emulator.taint.assembly import CONDITIONS, NZCV, SHIFTS, N, NoRule, Z, number, split
from kemrig.emulator.taint.steps import (
    DISCARD,
    FIRST_VECTOR,
    FLAGS,
    REQUEST_RULE,
    ZERO,
    Steps,
    ones,
    steps_from,
)

REGISTER_IDS = {
    **{slot: getattr(arm64, f"UC_ARM64_REG_X{slot}") for slot in range(31)},
    **{FIRST_VECTOR + half: arm64.UC_ARM64_REG_Q0 + half // 2 for half in range(64)},
    SP: arm64.UC_ARM64_REG_SP,
    FLAGS: arm64.UC_ARM64_REG_NZCV,
}

_REQUEST = (0x93CCF58C, 0xAA0A014A)  # ror x12, x12, #61; orr x10, x10, x10
_NO_EFFECT = re.compile(r"nop|hint|bti|yield|[dic]s[d]?b|dmb|brk|udf|(pac|aut)i[ab](sp|z)|xpaclri")
_TRANSFER = re.compile(r"(ld|st)(?:u?r|n?p|a?xr|ap?r|lr|apur|lur)(s?)([bhw]?)")
_BITS = {"b": 8, "h": 16, "w": 32, "x": 64}
_ALIASES = {"cmp": "subs", "cmn": "adds", "tst": "ands"}
_FROM_ZERO = {"neg": "sub", "negs": "subs", "ngc": "sbc", "ngcs": "sbcs"}


def rules(memory: Memory, pc: int) -> dict[int, bytes]:
    if (memory.word(pc - 4), memory.word(pc)) == _REQUEST:
        return {pc: REQUEST_RULE}
    return {pc: rule(memory.word(pc))}


@functools.cache
def rule(word: int) -> bytes:
    disassembler = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)

    def write(steps: Steps) -> None:
        ((_, _, name, operands),) = disassembler.disasm_lite(word.to_bytes(4, "little"), 0)
        _write(steps, name, split(operands))

    return steps_from(write).encode(4)


def _write(steps: Steps, name: str, operands: list[str]) -> None:
    if _NO_EFFECT.fullmatch(name) or _branch(steps, name, operands):
        return
    if any(operand.startswith("[") for operand in operands):
        _access(steps, name, operands)
    elif name in ("ldr", "ldrsw", "adr", "adrp", "movz", "movn"):  # constants
        for slot in register(operands[0]).slots:
            steps.clear(slot)
    elif name == "svc":
        steps.clear(0)
    elif name == "mrs":
        flags = FLAGS if operands[1] == "nzcv" else ZERO
        steps.merge(register(operands[0]).slot, flags, NZCV << 28, 28)
    elif name == "msr":
        if operands[0] == "nzcv":
            steps.merge(FLAGS, register(operands[1]).slot, NZCV, -28)
    elif not operands:
        raise NoRule
    elif any(re.match(r"[{vqdshb]\d|\{", operand) for operand in operands):
        taint_vector.write(steps, name, operands)
    else:
        _general(steps, name, operands)


def _branch(steps: Steps, name: str, operands: list[str]) -> bool:
    if name.startswith("b."):
        steps.check(Leak.BRANCH, FLAGS, mask=CONDITIONS[name[2:]][0])
    elif name in ("cbz", "cbnz", "tbz", "tbnz"):
        tested = register(operands[0])
        mask = ones(tested.width) if name[0] == "c" else 1 << number(operands[1])
        steps.check(Leak.BRANCH, tested.slot, mask=mask)
    elif name in ("br", "blr", "ret", "retaa", "retab"):
        steps.check(Leak.BRANCH, register(operands[0]).slot if operands else 30)
    elif name not in ("b", "bl"):
        return False
    if name in ("bl", "blr"):
        steps.clear(30)
        steps.call()
    elif name.startswith(("ret", "br")):
        steps.may_return()
    return True


def _access(steps: Steps, name: str, operands: list[str]) -> None:
    at = next(i for i, operand in enumerate(operands) if operand.startswith("["))
    first, *rest = split(operands[at].strip("[]!"))
    base = register(first).slot
    if rest and is_register(rest[0]):
        extension, _, scale = "".join(rest[1:]).partition(" #")
        steps.address(base, 0, register(rest[0]).slot, int(scale or "0", 0), extension)
    else:
        steps.address(base, number(rest[0]) if rest else 0, on_stack=base in (SP, 29))

    if exclusive := re.fullmatch(r"stl?xr([bh]?)", name):
        status, data = map(register, operands[:at])
        _transfer(steps, False, data, 0, _BITS[exclusive[1]] // 8 if exclusive[1] else data.size)
        steps.clear(status.slot)
    elif transfer := _TRANSFER.fullmatch(name):
        direction, signed, suffix = transfer.groups()
        for position, data in enumerate(map(register, operands[:at])):
            size = _BITS[suffix] // 8 if suffix else data.size
            _transfer(steps, direction == "ld", data, position * size, size)
            if signed:
                steps.sign(data.slot, 8 * size, data.width)
    elif re.fullmatch(r"(ld|st)[1-4]r?", name):
        taint_vector.transfer_structures(steps, name, operands[0])
    elif name not in ("prfm", "prfum"):
        raise NoRule
    if operands[at + 1 :] and is_register(operands[-1]):
        steps.sum(base, base, register(operands[-1]).slot, 64, False, False)


def _transfer(steps: Steps, loads: bool, data: Register, offset: int, size: int) -> None:
    for half, slot in enumerate(data.slots):
        if 8 * half >= size:
            if loads:
                steps.clear(slot)
        elif loads:
            steps.load(slot, offset + 8 * half, min(size, 8))
        else:
            steps.store(slot, offset + 8 * half, min(size, 8))


def _second(steps: Steps, operands: list[str], width: int) -> int:
    """An immediate, or a register that may be shifted or extended."""
    if not is_register(operands[0]):
        return ZERO
    slot = register(operands[0]).slot
    if len(operands) == 1:
        return slot
    kind, _, amount = operands[1].partition(" #")
    if kind not in SHIFTS:
        slot, kind = steps.extend(None, slot, _BITS[kind[3]], kind[0] == "s", width), "lsl"
    return steps.shift(None, kind, slot, int(amount, 0), width) if amount else slot


def _general(steps: Steps, name: str, operands: list[str]) -> None:
    width = register(operands[0]).width
    zero = "xzr" if width == 64 else "wzr"
    if name in _ALIASES:
        name, operands = _ALIASES[name], [zero, *operands]
    elif name in _FROM_ZERO:
        name, operands = _FROM_ZERO[name], [operands[0], zero, *operands[1:]]
    to = register(operands[0]).slot
    to = DISCARD if to == ZERO else to
    sources = [register(operand).slot for operand in operands[1:] if is_register(operand)]
    for group in (_bitwise, _arithmetic, _conditional):
        if group(steps, name, operands, to, sources, width):
            return
    taint_vector.assume_the_worst(steps, operands)


def _bitwise(
    steps: Steps, name: str, operands: list[str], to: int, sources: list[int], width: int
) -> bool:
    """Moves, logic, shifts and fields. Like the next two, returns whether `name` is its own."""
    a = sources[0] if sources else ZERO
    if name == "mov":
        steps.copy(to, a, width)
    elif name == "movk":
        steps.insert(to, ZERO, number(operands[2]) if operands[2:] else 0, 16, width)
    elif name == "mvn":
        steps.invert(to, _second(steps, operands[1:], width), width)
    elif name in ("and", "ands", "bic", "bics", "orr", "orn", "eor", "eon"):
        _logic(steps, name[:3], to, a, operands[2:], width)
        if len(name) == 4:
            steps.merge(FLAGS, to, N, 4 - width, steps.spread(None, [to], Z))
    elif name in SHIFTS:
        if len(sources) == 2:
            steps.shift_by(to, name, a, sources[1], width - 1, width)
        else:
            steps.shift(to, name, a, number(operands[2]), width)
    elif re.fullmatch(r"[su]xt[bhw]", name):
        steps.extend(to, a, _BITS[name[3]], name[0] == "s", width)
    elif re.fullmatch(r"[su]bf(x|iz)|bf(i|c|xil)", name):
        _bit_field(steps, name, to, a, number(operands[-2]), number(operands[-1]), width)
    elif name == "extr":
        low = number(operands[3])
        high = steps.shift(None, "lsl", a, width - low, width)
        steps.merge(to, sources[1], ones(width - low), -low, high)
    elif name in ("rev", "rev16", "rev32"):
        steps.reverse_bytes(to, a, int(name[3:] or width) // 8, width)
    else:
        return False
    return True


def _arithmetic(
    steps: Steps, name: str, operands: list[str], to: int, sources: list[int], width: int
) -> bool:
    a, mask = sources[0] if sources else ZERO, ones(width)
    if name in ("add", "adds", "sub", "subs"):
        b = _second(steps, operands[2:], width)
        if name[0] == "s" and a == b:
            a = b = ZERO
        steps.sum(to, a, b, width, name[0] == "s", len(name) == 4)
    elif name in ("adc", "adcs", "sbc", "sbcs"):
        if name[0] == "s" and sources[0] == sources[1]:
            sources = []
        steps.carry(to, [*sources, steps.merge(None, FLAGS, 1, -1)], width)
        if len(name) == 4:
            steps.spread(FLAGS, [to], NZCV)
    elif re.fullmatch(r"[su]?(mul|madd|msub|mneg)l?", name):
        if name[0] in "su":
            sources[:2] = [steps.copy(None, slot, 32) for slot in sources[:2]]
        steps.carry(to, sources, width)
    elif name in ("udiv", "sdiv"):
        steps.check(Leak.DIVISION, a, sources[1], mask)
        steps.spread(to, [steps.either(None, sources, mask)], mask)
    elif re.fullmatch(r"[su]mulh|cl[sz]|rbit|crc32c?[bhwx]", name):
        used = [steps.copy(None, r.slot, r.width) for r in map(register, operands[1:])]
        steps.spread(to, used, mask)
    else:
        return False
    return True


def _conditional(
    steps: Steps, name: str, operands: list[str], to: int, sources: list[int], width: int
) -> bool:
    condition, mask = operands[-1], ones(width)
    if name in ("ccmp", "ccmn"):
        compared = steps.either(None, [register(operands[0]).slot, *sources], mask)
        steps.pick(FLAGS, condition, steps.spread(None, [compared]), ZERO, NZCV)
    elif name in ("cset", "csetm"):
        steps.pick(to, condition, ZERO, ZERO, 1 if name == "cset" else mask)
    elif name in ("csel", "csinv", "csinc", "csneg", "cinv", "cinc", "cneg"):
        a = sources[0]
        b = steps.carry(None, sources[-1:], width) if name[-3:] in ("inc", "neg") else sources[-1]
        steps.pick(to, condition, *((a, b) if len(sources) == 2 else (b, a)), mask)
    else:
        return False
    return True


def _logic(steps: Steps, name: str, to: int, a: int, second: list[str], width: int) -> None:
    mask, b = ones(width), _second(steps, second, width)
    if not is_register(second[0]):
        constant = number(second[0]) & mask
        if name == "eor":
            steps.merge(to, a, mask)
        else:
            steps.field(to, a, constant if name == "and" else mask & ~constant)
    elif a == b and name in ("eor", "eon", "bic", "orn"):
        steps.clear(to)
    elif name in ("eor", "eon"):
        steps.either(to, [a, b], mask)
    elif len(second) == 1:
        steps.logic(to, name, a, b, width)
    else:
        steps.either(to, [a, steps.unmasked(b, a, name[0] == "o", width)], mask)


def _bit_field(steps: Steps, name: str, to: int, a: int, low: int, bits: int, width: int) -> None:
    if name in ("ubfx", "sbfx"):
        steps.extract(to, a, low, bits, name[0] == "s", width)
    elif name in ("ubfiz", "sbfiz"):
        steps.merge(to, a, ones(bits) << low, low)
        if name[0] == "s":
            steps.sign(to, low + bits, width)
    elif name == "bfxil":
        steps.merge(to, a, ones(bits), -low, to, ones(width) & ~ones(bits))
    else:
        steps.insert(to, a, low, bits, width)
