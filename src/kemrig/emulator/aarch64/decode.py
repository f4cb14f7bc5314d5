"""From an A64 instruction word, through Capstone's text, to the tracer's record of it."""

import functools
import re
import threading
from collections.abc import Sequence

import capstone
from unicorn import arm64_const

from kemrig.emulator import instruction
from kemrig.emulator.aarch64.crack import crack
from kemrig.emulator.aarch64.uop import is_quad, one_of
from kemrig.emulator.cores.out_of_order import OutOfOrderCore
from kemrig.emulator.instruction import Event, Flow, Operands

_CLOCK = "clock"  # which no emulated core has

# What Unicorn's Armv8.0 processor runs but a core may lack, as (mask, value, extension).
# It raises an exception by itself for everything later than Armv8.0.
_OPTIONAL = (
    (0xFFFFCC00, 0x4E284800, "aes"),  # aese, aesd, aesmc, aesimc
    (0xFFE08C00, 0x5E000000, "sha2"),  # SHA-1 and SHA-256 with three registers
    (0xFFFFCC00, 0x5E280800, "sha2"),  # and with two
    (0xBFE0FC00, 0x0EE0E000, "aes"),  # pmull and pmull2 of 64-bit lanes
    (0xFFFFFFE0, 0xD53BE020, _CLOCK),  # cntpct_el0
    (0xFFFFFFE0, 0xD53BE040, _CLOCK),  # cntvct_el0
)
_OPTIONAL_TOP_BYTES = re.compile(b"[\x0e\x4e\x5e\xd5]")

_FLOWS = {
    "b": Flow.JUMP,
    "bl": Flow.CALL,
    "br": Flow.INDIRECT_JUMP,
    "blr": Flow.INDIRECT_CALL,
    "ret": Flow.RETURN,
}
_OPERAND = re.compile(r"\{[^}]*\}(?:\[\w+\])?|\[[^\]]*\]!?|[^,\s][^,]*")
_capstone_lock = threading.Lock()


@functools.cache
def _capstone() -> "capstone.Cs":
    return capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)


def _disassemble(word: int) -> tuple[str, str]:
    """Mnemonic and operands. At address 0, a target reads as its distance."""
    with _capstone_lock:
        found = list(_capstone().disasm_lite(word.to_bytes(4, "little"), 0))
    return (found[0][2], found[0][3]) if found else (".inst", f"{word:#010x}")


def _missing_extension(word: int, core: OutOfOrderCore) -> str | None:
    for mask, value, extension in _OPTIONAL:
        if word & mask == value and extension not in core.extensions:
            return extension
    return None


def is_lacking(word: int, core: OutOfOrderCore) -> bool:
    """Whether the real core would refuse it too."""
    return _missing_extension(word, core) not in (None, _CLOCK)


def refused_offsets(code: bytes, core: OutOfOrderCore) -> list[int]:
    """Where `code` holds a word that must not run. It may be data that never does."""
    candidates = (4 * match.start() for match in _OPTIONAL_TOP_BYTES.finditer(code[3::4]))
    return [
        at
        for at in candidates
        if _missing_extension(int.from_bytes(code[at : at + 4], "little"), core)
    ]


def explain(word: int, timing: bool, core: OutOfOrderCore) -> str:
    """Why execution stopped at this instruction."""
    name, operands = _disassemble(word)
    text = f"{name} {operands}".strip()
    if one_of(r"udf|brk|hlt|hvc|smc|wfi|\.inst", name):
        return f"trap or undefined instruction '{text}'"
    missing = _missing_extension(word, core)
    if missing == _CLOCK:
        return f"illegal instruction '{text}', which reads a clock that the emulator lacks,"
    if timing and not missing:
        return f"instruction '{text}', which the {core.name} model cannot time,"
    return f"illegal instruction '{text}', which the {core.name} of a {core.board} lacks,"


@functools.lru_cache(maxsize=1 << 17)
def decode(word: int, core: OutOfOrderCore) -> bytes:
    """The tracer's `struct instruction` for a word."""
    if _missing_extension(word, core):
        return instruction.REFUSED
    name, text = _disassemble(word)
    operands = _OPERAND.findall(text)
    if _is_scalable(word):
        return instruction.pack(Flow.PLAIN, Operands(), None)
    return instruction.pack(
        _flow(name, text), _watched(name, operands), _timing(name, operands, core)
    )


def _is_scalable(word: int) -> bool:
    """Whether it lies among SVE and SME, whose mnemonics and registers pass for Neon's."""
    return word >> 27 & 3 == 0


def _flow(name: str, text: str) -> Flow:
    if one_of(r"b\..*|[ct]bn?z", name):
        return Flow.CONDITIONAL
    if (name, text) == ("br", "x30"):
        return Flow.RETURN
    return _FLOWS.get(name, Flow.PLAIN)


def _timing(name: str, operands: Sequence[str], core: OutOfOrderCore) -> bytes | None:
    """A `struct timing`."""
    uops = crack(name, operands)
    if not uops or any(uop.op not in core.costs for uop in uops):
        return None
    whole = operands and is_quad(operands[0]) and not one_of(".*(xtu?n|shru?n|hn)2", name)
    return bytes([len(uops)]) + b"".join(uop.pack(core, 2 if whole else 1) for uop in uops)


def _register(name: str) -> int:
    return int(getattr(arm64_const, f"UC_ARM64_REG_{name.upper()}")) if name[1:] != "zr" else 0


def _signed(immediate: str) -> int:
    return (int(immediate.lstrip("#"), 0) + 2**31) % 2**32 - 2**31


def _watched(name: str, operands: Sequence[str]) -> Operands:
    """The operands on which the instruction's time may depend."""
    if one_of("[suf]div|fsqrt", name) and operands[0][0] != "v":
        return Operands(Event.DIVISION, _register(operands[1]), _register(operands[-1]))
    if name == "dc":
        return Operands(Event.ADDRESS, _register(operands[1]))
    for operand in operands:
        if operand[0] == "[":
            return _address(*operand.strip("[]!").split(", "))
    if one_of("ldr(sw)?|prfm", name):
        return Operands(Event.ADDRESS, _register("pc"), offset=_signed(operands[-1]))
    return Operands()


def _address(base: str, index: str = "#0", modifier: str = "") -> Operands:
    if index[0] == "#":
        return Operands(Event.ADDRESS, _register(base), offset=_signed(index))
    extension, _, shift = modifier.partition(" #")
    return Operands(
        Event.ADDRESS, _register(base), _register(index), extension == "sxtw", int(shift or 0)
    )
