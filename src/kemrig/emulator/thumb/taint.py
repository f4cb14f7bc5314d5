"""How secrets move through the Cortex-M4's instructions, those of its DSP and FPU included."""

import functools
import re

import capstone
from unicorn import arm_const as arm

from kemrig.emulator.memory import Memory
from kemrig.emulator.results import Leak
from kemrig.emulator.taint.assembly import CONDITIONS, NZCV, SHIFTS, C, N, NoRule, Z, number, split
from kemrig.emulator.taint.steps import (
    DISCARD,
    FIRST_VECTOR,
    FLAGS,
    GE,
    REQUEST_RULE,
    ZERO,
    Steps,
    ones,
    steps_from,
)

_SP, _LR, _PC = 13, 14, 15
_FLOAT_FLAGS = FIRST_VECTOR + 32
_WORD = ones(32)
REGISTER_IDS = {slot: getattr(arm, f"UC_ARM_REG_R{slot}") for slot in range(_PC)}

_SLOTS = {
    **{f"r{n}": [n] for n in range(16)},
    **{name: [n] for n, name in enumerate(("sb", "sl", "fp", "ip", "sp", "lr", "pc"), 9)},
    **{f"s{n}": [FIRST_VECTOR + n] for n in range(32)},
    **{f"d{n}": [FIRST_VECTOR + 2 * n, FIRST_VECTOR + 2 * n + 1] for n in range(16)},
}
_REQUEST = (0x4CFCEA4F, 0x0A0AEA4A)  # ror r12, r12, #19; orr r10, r10, r10
_NO_EFFECT = re.compile(r"nop|hint|yield|[di]sb|dmb|bkpt|udf|trap|wf[ie]|cpsi[de]|it[te]*")
_ALIASES = {"cmp": "subs", "cmn": "adds", "tst": "ands", "teq": "eors"}
_BITS = {"b": 8, "h": 16, "": 32}


def rules(memory: Memory, pc: int) -> dict[int, bytes]:
    """Of one instruction, or of a whole IT block, whose instructions mean something else there."""
    if (memory.word(pc - 4), memory.word(pc)) == _REQUEST:
        return {pc: REQUEST_RULE}
    first, second = memory.bytes[pc : pc + 2]
    mask = first & 15 if second == 0xBF else 0
    count = 6 - (mask & -mask).bit_length() if mask else 1
    disassembler = capstone.Cs(
        capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS
    )
    block = list(disassembler.disasm_lite(memory.bytes[pc : pc + 4 * count], pc, count))
    if len(block) < count:
        return {}
    found = {}
    for position, (address, size, mnemonic, operands) in enumerate(block):
        name = mnemonic.partition(".")[0]
        condition = block[0][3] if mask else "al"
        if position and condition != "al":
            name = name[:-2]
        found[address] = _rule(name, operands, size, condition, count - 1 - position)
    return found


@functools.cache
def _rule(name: str, operands: str, size: int, condition: str, guarded: int) -> bytes:
    steps = steps_from(lambda steps: _write(steps, name, split(operands)))
    if guarded:
        steps.guard(condition, guarded)
    return steps.encode(size)


def _slots(operands: list[str]) -> list[int]:
    return [slot for operand in operands for slot in _SLOTS.get(operand, [])]


def _write(steps: Steps, name: str, operands: list[str]) -> None:
    if _NO_EFFECT.fullmatch(name) or _branch(steps, name, operands):
        return
    if not operands:
        raise NoRule
    if operands[-1].startswith("{"):
        written = _transfer_many(steps, name, operands)
    elif any(operand.startswith("[") for operand in operands):
        written = _transfer(steps, name, operands)
    elif name == "svc":
        written = [steps.clear(0)]
    elif name in ("mrs", "msr", "vmrs", "vmsr", "vcmp", "vcmpe"):
        written = []
        _status(steps, name, operands)
    else:
        written = _slots(operands[:1])
        _compute(steps, name, operands)
    if _PC in written:
        steps.check(Leak.BRANCH, _PC)
        steps.clear(_PC)
        steps.may_return()


def _branch(steps: Steps, name: str, operands: list[str]) -> bool:
    if name[0] == "b" and name[1:] in CONDITIONS:
        steps.check(Leak.BRANCH, FLAGS, mask=CONDITIONS[name[1:]][0])
    elif name in ("b", "bl", "bx", "blx", "cbz", "cbnz"):
        steps.check(Leak.BRANCH, *_slots(operands))
    elif name in ("tbb", "tbh"):
        steps.check(Leak.BRANCH, *_slots(split(operands[0].strip("[]"))))
    else:
        return False
    if name in ("bl", "blx"):
        steps.clear(_LR)
        steps.call()
    elif name == "bx":
        steps.may_return()
    return True


def _transfer_many(steps: Steps, name: str, operands: list[str]) -> list[int]:
    name = name.removeprefix("v")
    if not re.fullmatch(r"push|pop|(ld|st)m(ia|db)?", name):
        raise NoRule
    slots = _slots(split(operands[-1].strip("{}")))
    (base,) = _SLOTS[operands[0].rstrip("!")] if operands[1:] else [_SP]
    descends = name == "push" or name.endswith("db")
    steps.address(base, -4 * len(slots) if descends else 0, on_stack=base == _SP)
    return _move_data(steps, name.startswith(("ld", "pop")), slots, 4)


def _transfer(steps: Steps, name: str, operands: list[str]) -> list[int]:
    at = next(i for i, operand in enumerate(operands) if operand.startswith("["))
    first, *rest = split(operands[at].strip("[]!"))
    (base,), slots = _SLOTS[first], _slots(operands[:at])
    if base == _PC:  # a constant
        steps.address(ZERO)
        return [steps.clear(slot) for slot in slots]
    if rest and rest[0] in _SLOTS:
        steps.address(base, 0, _SLOTS[rest[0]][0], number(rest[1]) if rest[1:] else 0)
    else:
        steps.address(base, number(rest[0]) if rest else 0, on_stack=base == _SP)
    if name in ("pld", "pli"):
        return []
    transfer = re.fullmatch(r"v?(ld|st)r(s?)([bh]?)d?", name)
    if not transfer:
        raise NoRule
    bits = _BITS[transfer[3]]
    written = _move_data(steps, transfer[1] == "ld", slots, bits // 8)
    if transfer[2]:
        steps.sign(slots[0], bits, 32)
    return written


def _move_data(steps: Steps, loads: bool, slots: list[int], size: int) -> list[int]:
    for position, slot in enumerate(slots):
        if loads:
            steps.load(slot, size * position, size)
        else:
            steps.store(slot, size * position, size)
    return slots if loads else []


def _status(steps: Steps, name: str, operands: list[str]) -> None:
    slots, special = _slots(operands), operands[0].lower()
    if name == "vmrs":
        steps.spread(slots[0] if slots else FLAGS, [_FLOAT_FLAGS], _WORD)
    elif name == "mrs":
        steps.spread(slots[0], [FLAGS, GE], _WORD)
    elif name != "msr":
        steps.spread(_FLOAT_FLAGS, slots, _WORD)
    elif "psr" in special:
        if not special.endswith("_g"):
            steps.merge(FLAGS, slots[0], NZCV, -28)
        if special.endswith("g"):
            steps.spread(GE, slots, _WORD)


def _second(steps: Steps, operands: list[str]) -> int:
    """An immediate, or a register that may be shifted."""
    (slot,) = _slots(operands[:1]) or [ZERO]
    if len(operands) == 1:
        return slot
    if operands[1] == "rrx":
        return steps.merge(None, slot, ones(31), -1, steps.merge(None, FLAGS, 1 << 31, 30))
    return steps.shift(None, operands[1][:3], slot, number(operands[1]), 32)


def _compute(steps: Steps, name: str, operands: list[str]) -> None:
    compares = name in _ALIASES
    name = _ALIASES.get(name, name)
    plain = re.fullmatch(
        r"(mov|mvn|add|sub|rsb|adc|sbc|and|bic|orr|orn|eor|lsl|lsr|asr|ror|rrx|mul)([sw]?)", name
    )
    if not plain:
        _special(steps, name, operands)
        return
    name, flags = plain[1], plain[2] == "s"
    to = DISCARD if compares else _SLOTS[operands[0]][0]
    values = [operand for operand in operands if operand in _SLOTS or operand.startswith("#")]
    a_text, *second = operands[len(values) - 2 :]  # two operands stand for three
    (a,) = _SLOTS[a_text]
    if name in SHIFTS and second[0] not in _SLOTS:
        name, second = "mov", [a_text, f"{name} {second[0]}"]
    elif name == "rrx":
        name, second = "mov", [second[0], "rrx"]
    b = _second(steps, second)
    if a == b and name in ("sub", "rsb", "sbc", "eor", "bic", "orn"):
        a = b = ZERO

    if name in ("add", "sub", "rsb"):
        steps.sum(to, *((b, a) if name == "rsb" else (a, b)), 32, name != "add", flags)
    elif name in ("adc", "sbc"):
        steps.carry(to, [a, b, steps.merge(None, FLAGS, 1, -1)], 32)
        if flags:
            steps.spread(FLAGS, [to], NZCV)
    else:
        if flags and name in SHIFTS:
            steps.spread(FLAGS, [a, b], C, keep=NZCV)
        elif flags and len(second) == 2:
            kind, amount = second[1][:3], 1 if second[1] == "rrx" else number(second[1])
            last_out = 32 - amount if kind == "lsl" else amount - 1
            steps.merge(FLAGS, _SLOTS[second[0]][0], C, 1 - last_out, FLAGS, ~C)
        _logic(steps, name, to, a, b, second)
        if flags:
            steps.merge(FLAGS, to, N, -28, FLAGS, ~N)
            steps.spread(FLAGS, [to], Z, keep=NZCV & ~Z)


def _logic(steps: Steps, name: str, to: int, a: int, b: int, second: list[str]) -> None:
    if name == "mov":
        steps.copy(to, b, 32)
    elif name == "mvn":
        steps.invert(to, b, 32)
    elif name == "mul":
        steps.carry(to, [a, b], 32)
    elif name in SHIFTS:
        steps.shift_by(to, name, a, b, 0xFF, 32)
    elif name == "eor":
        steps.either(to, [a, b])
    elif second[0] not in _SLOTS:
        constant = number(second[0])
        steps.field(to, a, _WORD & (constant if name in ("and", "orn") else ~constant))
    elif len(second) == 1:
        steps.logic(to, name, a, b, 32)
    else:
        steps.either(to, [a, steps.unmasked(b, a, name[0] == "o", 32)])


def _special(steps: Steps, name: str, operands: list[str]) -> None:
    """The instructions that have no form which sets N, Z, C and V."""
    to, *sources = _slots(operands)
    if _rearrange(steps, name, operands, to, sources) or _arithmetic(steps, name, to, sources):
        return
    secret = steps.spread(None, [to, *sources, FLAGS, GE], _WORD)
    for slot in (to, *sources, FLAGS, GE):  # with no rule, each may come from any other
        steps.merge(slot, secret, _WORD)


def _rearrange(steps: Steps, name: str, operands: list[str], to: int, sources: list[int]) -> bool:
    """Moves, fields, extensions and packing. Returns whether `name` is one of them."""
    a = sources[0] if sources else ZERO
    if name == "vmov":
        if any("[" in operand for operand in operands):
            raise NoRule
        slots = [to, *sources]
        count = len(slots) // 2 or 1
        for target, source in zip(slots[:count], slots[count:] or [ZERO], strict=True):
            steps.copy(target, source, 32)
    elif name == "adr":
        steps.clear(to)
    elif name == "movt":
        steps.copy(to, to, 16)
    elif name in ("ubfx", "sbfx"):
        steps.extract(to, a, number(operands[2]), number(operands[3]), name[0] == "s", 32)
    elif name in ("bfi", "bfc"):
        steps.insert(to, a, number(operands[-2]), number(operands[-1]), 32)
    elif extends := re.fullmatch(r"([su])xt(a?)([bh])(16)?", name):
        _extend(steps, extends, operands, to, a)
    elif name in ("pkhbt", "pkhtb"):
        from_a = 0xFFFF if name == "pkhbt" else 0xFFFF0000
        steps.merge(to, a, from_a, 0, _second(steps, operands[2:]), _WORD & ~from_a)
    elif name in ("rev", "rev16"):
        steps.reverse_bytes(to, a, 4 if name == "rev" else 2, 32)
    elif name == "sel":
        steps.either(to, [*sources, GE])
    else:
        return False
    return True


def _extend(steps: Steps, name: re.Match[str], operands: list[str], to: int, a: int) -> None:
    """sxtb, uxtah, sxtab16 and the like."""
    sign, adds, size, in_halves = name.groups()
    b = _second(steps, operands[2:] if adds else operands[1:])
    if in_halves:
        steps.spread(to, [a if adds else ZERO, steps.merge(None, b, 0x00FF00FF)], _WORD, 16)
    elif adds:
        steps.sum(to, a, steps.extend(None, b, _BITS[size], sign == "s", 32), 32, False, False)
    else:
        steps.extend(to, b, _BITS[size], sign == "s", 32)


def _arithmetic(steps: Steps, name: str, to: int, sources: list[int]) -> bool:
    """Products, quotients, and the DSP's and FPU's sums. Returns whether `name` is one of them."""
    if parallel := re.fullmatch(r"(s|u|q|uq|sh|uh)(add16|sub16|add8|sub8|asx|sax)", name):
        lane = {"16": 16, "8": 8, "": 32}[parallel[2][3:]]
        steps.spread(to, sources, _WORD, lane)
        if parallel[1] in ("s", "u"):
            steps.merge(GE, to, _WORD)
    elif name in ("mla", "mls"):
        steps.carry(to, sources, 32)
    elif halves := re.fullmatch(r"sm(?:ul|la)([bt])([bt])", name):
        for i, half in enumerate(halves.groups()):
            sources[i] = steps.merge(None, sources[i], 0xFFFF, -16 if half == "t" else 0)
        steps.carry(to, sources, 32)
    elif re.fullmatch(r"[su]m(ull|lal\w*|lsld\w*|aal)", name):
        inputs = sources[1:] if name.endswith("mull") else [to, *sources]
        steps.merge(sources[0], steps.spread(to, inputs, _WORD), _WORD)
    elif name in ("udiv", "sdiv", "vdiv", "vsqrt"):
        steps.check(Leak.DIVISION, *sources)
        steps.spread(to, sources, _WORD)
    elif re.fullmatch(
        r"sm(ul|la)w[bt]|sm(u|l)[as]dx?|smm(ul|l[as])r?|usada?8|[su]sat(16)?|qd?(add|sub)"
        r"|clz|rbit|revsh|v(add|sub|n?mul|neg|abs|cvt[r]?)",
        name,
    ):
        steps.spread(to, sources, _WORD)
    elif re.fullmatch(r"v(n?ml|fn?m)[as]", name):
        steps.spread(to, [to, *sources], _WORD)
    else:
        return False
    return True
