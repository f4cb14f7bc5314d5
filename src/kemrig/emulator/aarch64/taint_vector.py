"""How secrets move through Neon, floating point and the cryptographic extensions.

Moves, permutations, logic and plain shifts are followed by the bit, and arithmetic by the lane.
"""

import re
from collections.abc import Sequence
from itertools import chain

from kemrig.emulator.aarch64.taint_operands import Register, is_register, register, register_list
from kemrig.emulator.results import Leak
from kemrig.emulator.taint.assembly import NZCV, number
from kemrig.emulator.taint.steps import ALL, FLAGS, ZERO, Steps, ones

_NOTHING = 8 * ZERO  # the place of a public byte
_BY_LANE = re.compile(
    r"([su]?q?r?[dh]?(add|sub|mul|abd|abs|neg|max|min|shl|shr|shru|xtu?)(l|w|h|hn|n|u)?|pmull?"
    r"|[su]xtl|cm(eq|ge|gt|hi|hs|le|lt|tst)|cl[sz]|cnt|rbit|rax1|xar|[su]cvtf"
    r"|f(n?(add|sub|mul|madd|msub)|abs|abd|neg|div|sqrt|(max|min)(nm)?|cm\w\w|rint\w|cvt\w*))2?"
)
_ACCUMULATES = re.compile(r"([suf]?|sqr?d)ml[as][lh]?2?|[su]r?sra|[su]abal?2?|(su|us)qadd")
_ACROSS = re.compile(r"[suf]?(addl?|max|min)v|aesi?mc|sha1h")
_ACROSS_AND_ACCUMULATES = re.compile(r"aes[ed]|sha(1|256|512)\w+|[su]dot")


def write(steps: Steps, name: str, operands: list[str]) -> None:
    to = register(operands[0])
    sources = [register(operand) for operand in operands[1:] if is_register(operand)]
    if name in ("fdiv", "fsqrt"):
        for source in sources:
            steps.check(Leak.DIVISION, *_halves(steps, source.places))

    if name in ("movi", "mvni") or (name == "fmov" and not sources):
        _put(steps, to, [])
    elif name in ("tbl", "tbx"):
        _look_up(steps, name, to, register_list(operands[1]), sources[0])
    elif (places := _permutation(name, to, sources, operands)) is not None:
        _move(steps, to, places)
        if name == "smov":
            steps.sign(to.slot, sources[0].width, to.width)
    elif name in ("eor", "sub", "bic", "cmeq") and len(sources) == 2 and len(set(sources)) == 1:
        _put(steps, to, [])
    elif re.fullmatch(r"and|bic|orr|orn|eor3?|bcax|mvn|not|bsl|bit|bif", name):
        _logic(steps, name, to, sources)
    elif name in ("shl", "ushr", "sli", "sri"):
        _shift(steps, name, to, sources[0], number(operands[2]))
    elif _BY_LANE.fullmatch(name):
        _by_lane(steps, name, to, sources)
    elif _ACCUMULATES.fullmatch(name):
        _by_lane(steps, name, to, [*sources, to])
    elif re.fullmatch(r"[su]ad[da]lp", name):
        pairs = sources[0]._replace(lane=to.lane, lanes=to.lanes)
        _by_lane(steps, name, to, [pairs, to] if "adal" in name else [pairs])
    elif re.fullmatch(r"[suf]?(add|max|min)p", name):
        _pairwise(steps, to, sources)
    elif _ACROSS.fullmatch(name):
        _put(steps, to, [_any(steps, sources)] * 2)
    elif _ACROSS_AND_ACCUMULATES.fullmatch(name):
        _put(steps, to, [_any(steps, [*sources, to])] * 2)
    elif name in ("fcmp", "fcmpe"):
        steps.merge(FLAGS, _any(steps, [to, *sources]), NZCV)
    elif name == "fcsel":
        _put(steps, to, [steps.pick(to.slot, operands[-1], sources[0].slot, sources[1].slot, ALL)])
    else:
        assume_the_worst(steps, operands)


def assume_the_worst(steps: Steps, operands: list[str]) -> None:
    """With no rule, the first register and the flags may each come from any operand or flag."""
    registers = [register(operands[0])]
    for operand in operands[1:]:
        if operand.startswith("{"):
            registers += register_list(operand)
        elif is_register(operand):
            registers.append(register(operand))
    secret = steps.spread(None, [FLAGS, *(slot for each in registers for slot in each.slots)])
    for slot in registers[0].slots:
        steps.merge(slot, secret, ALL)
    steps.merge(FLAGS, secret, NZCV)


def transfer_structures(steps: Steps, name: str, listed: str) -> None:
    """ld1 to ld4, st1 to st4, and the loads that replicate."""
    registers = register_list(listed)
    replicates = name.endswith("r")
    elements = [each.elements[:1] if replicates else each.elements for each in registers]
    in_memory = chain(*elements) if name[2] == "1" else chain(*zip(*elements, strict=True))
    places = [*chain(*in_memory)]
    offsets = range(0, len(places), 8)
    if name.startswith("st"):
        for offset, slot in zip(offsets, _halves(steps, places), strict=True):
            left = min(8, len(places) - offset)
            size = 1 << left.bit_length() - 1
            steps.store(slot, offset, size)
            if left > size:  # three elements
                steps.store(steps.merge(None, slot, ALL, -8 * size), offset + size, left - size)
        return
    loaded = [steps.load(None, offset, 8) for offset in offsets]
    source = {place: 8 * loaded[at // 8] + at % 8 for at, place in enumerate(places)}
    for each, own in zip(registers, elements, strict=True):
        found = [source[place] for place in chain(*own)]
        _move(steps, each, found * each.lanes if replicates else found)


def _halves(steps: Steps, places: Sequence[int]) -> list[int]:
    """Slots that hold these bytes, and nothing after them."""
    slots = []
    for at in range(0, len(places), 8):
        eight = [*places[at : at + 8], *[_NOTHING] * 8][:8]
        slot = eight[0] // 8
        is_whole = eight == list(range(8 * slot, 8 * slot + 8))
        slots.append(slot if is_whole else steps.gather(None, eight))
    return slots


def _put(steps: Steps, to: Register, halves: Sequence[int]) -> None:
    """Writes a whole register, which is zero beyond its size."""
    low, high, *_ = *halves, ZERO, ZERO
    if high == to.slot:
        high = steps.merge(None, high, ALL)
    steps.merge(to.slot, low, ones(min(to.width, 64)))
    for slot in to.slots[1:]:
        steps.merge(slot, high if to.size > 8 else ZERO, ALL)


def _move(steps: Steps, to: Register, places: list[int]) -> None:
    if to.element is not None:
        new = dict(zip(to.places, places, strict=False))
        to = Register(to.slot, 16)
        places = [new.get(place, place) for place in to.places]
    _put(steps, to, _halves(steps, places))


def _permutation(
    name: str, to: Register, sources: list[Register], operands: list[str]
) -> list[int] | None:
    """Where each byte of the result comes from, if the instruction only moves bytes."""
    if name in ("mov", "fmov", "ins", "umov", "smov"):
        return sources[0].places
    if name == "dup":
        return sources[0].places[: to.lane] * to.lanes
    if name == "ext":
        return (sources[0].places + sources[1].places)[number(operands[3]) :][: to.size]
    if name in ("xtn", "xtn2"):
        kept = to.places[:8] if name == "xtn2" else []
        return kept + [place for element in sources[0].elements for place in element[: to.lane]]
    if name in ("rev16", "rev32", "rev64"):
        last = int(name[3:]) // 8 // to.lane - 1
        return [*chain(*(sources[0].elements[i ^ last] for i in range(to.lanes)))]
    if not re.fullmatch(r"(zip|uzp|trn)[12]", name):
        return None
    a, b, second = sources[0].elements, sources[1].elements, int(name[3]) - 1
    if name.startswith("uzp"):
        return [*chain(*(a + b)[second::2])]
    chosen = slice(second, None, 2)
    if name.startswith("zip"):
        chosen = slice(to.lanes // 2, None) if second else slice(to.lanes // 2)
    return [place for x, y in zip(a[chosen], b[chosen], strict=True) for place in x + y]


def _look_up(
    steps: Steps, name: str, to: Register, table: list[Register], indices: Register
) -> None:
    """For an index beyond the table, tbl gives zero and tbx keeps the old byte."""
    kept = to.slots if name == "tbx" else [ZERO, ZERO]
    found = [
        steps.look_up(table[0].slot, 16 * len(table), half, old)
        for half, old in zip(indices.slots[: to.size // 8], kept, strict=False)
    ]
    _put(steps, to, found)


def _logic(steps: Steps, name: str, to: Register, sources: list[Register]) -> None:
    for half, slot in enumerate(to.slots):
        inputs = [source.slot + half for source in sources] or [slot]
        if 8 * half >= to.size:
            steps.clear(slot)
        elif name in ("and", "bic", "orr", "orn") and sources:
            steps.logic(slot, name, inputs[0], inputs[1], 64)
        elif name in ("bsl", "bit", "bif"):
            n, m = inputs
            selector, if_set, if_clear = {
                "bsl": (slot, n, m),
                "bit": (m, n, slot),
                "bif": (m, slot, n),
            }[name]
            chosen = [steps.unmasked(if_set, selector, 0), steps.unmasked(if_clear, selector, 1)]
            steps.either(slot, [selector, *chosen])
        else:
            steps.either(slot, inputs)


def _shift(steps: Steps, name: str, to: Register, source: Register, amount: int) -> None:
    bits = 8 * to.lane
    if name in ("shl", "sli"):
        left, moved = amount, ones(bits) & ~ones(amount)
    else:
        left, moved = -amount, ones(bits - amount)
    moved *= ALL // ones(bits)  # in every lane
    for half, slot in enumerate(to.slots):
        if 8 * half < to.size:
            kept = slot if name in ("sli", "sri") else ZERO
            steps.merge(slot, source.slot + half, moved, left, kept, ~moved)
        else:
            steps.clear(slot)


def _any(steps: Steps, registers: list[Register]) -> int:
    return steps.spread(None, [slot for each in registers for slot in _halves(steps, each.places)])


def _mixed(steps: Steps, parts: list[list[int]], lane: int) -> list[int]:
    """Each lane is secret if any bit of it is, in any part."""
    if lane == 16:
        return [steps.spread(None, [*chain(*parts)])] * 2
    return [steps.spread(None, halves, lane=8 * lane) for halves in zip(*parts, strict=True)]


def _by_lane(steps: Steps, name: str, to: Register, sources: list[Register]) -> None:
    narrows_into_top = name.endswith("2") and sources[0].lane > to.lane
    count = to.lanes // 2 if narrows_into_top else to.lanes
    parts = []
    for source in sources:
        if source.lane > to.lane:
            filled = _mixed(steps, [_halves(steps, source.places)], source.lane)
            elements = [[8 * filled[at // 8] + at % 8] for at in range(0, source.size, source.lane)]
        elif source.element is not None:
            elements = source.elements * count
        else:
            elements = source.elements[-count:]
        padded = ([*element, *[_NOTHING] * (to.lane - len(element))] for element in elements)
        parts.append(_halves(steps, [*chain(*padded)]))
    result = _mixed(steps, parts, to.lane)
    _put(steps, to, [to.slot, *result] if narrows_into_top else result)


def _pairwise(steps: Steps, to: Register, sources: list[Register]) -> None:
    """Each lane comes from two neighbours, in the sources laid end to end."""
    elements = [element for source in sources for element in source.elements]
    parts = [_halves(steps, [*chain(*elements[odd::2])]) for odd in (0, 1)]
    _put(steps, to, _mixed(steps, parts, to.lane))
