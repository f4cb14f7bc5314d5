"""Holds the rules to what Unicorn computes: flipping secret bits must change no public one."""

import ctypes
import re

import capstone
import unicorn
from unicorn import arm_const as arm

from kemrig.emulator import library
from kemrig.emulator.aarch64 import taint as aarch64
from kemrig.emulator.aarch64.instruction_set import AArch64WithExtensions
from kemrig.emulator.cores import default_core
from kemrig.emulator.hooks import address_of, attach
from kemrig.emulator.memory import SIZE, Memory
from kemrig.emulator.results import Leak
from kemrig.emulator.taint.steps import FIRST_VECTOR, FLAGS, GE, ones
from kemrig.emulator.taint.tracker import Tracker
from kemrig.emulator.thumb import taint as thumb
from kemrig.emulator.thumb.instruction_set import Thumb

DATA = slice(0x8000000 - 128, 0x8000000 + 256)
DATA_BYTES = DATA.stop - DATA.start
THUMB_NAMES = {"sb": 9, "sl": 10, "fp": 11, "ip": 12, "sp": 13, "lr": 14}


class Oracle:
    def __init__(self, image, rng):
        self.rng, self.memory = rng, Memory(image)
        core = default_core(self.memory.instruction_set)
        self.thumb = self.memory.instruction_set == "thumb"
        isa = Thumb(core) if self.thumb else AArch64WithExtensions(core)
        self.hooks = library.load(core.pipeline)
        self.tracker, self.engine = Tracker(self.hooks, self.memory), isa.new_engine()
        self.engine.mem_map_ptr(0, SIZE, unicorn.UC_PROT_ALL, address_of(self.memory.bytes))
        isa.prepare(self.engine)
        attach(self.tracker.state, self.engine, unicorn.UC_HOOK_CODE, self.tracker.hook)
        if self.thumb:
            floats = {FIRST_VECTOR + n: arm.UC_ARM_REG_S0 + n for n in range(32)}
            self.ids = thumb.REGISTER_IDS | floats | {FLAGS: arm.UC_ARM_REG_CPSR}
            self.bits = dict.fromkeys(self.ids, 32)
            mode = capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS
            self.disassembler = capstone.Cs(capstone.CS_ARCH_ARM, mode)
        else:
            self.ids = {s: i for s, i in aarch64.REGISTER_IDS.items() if s < 64 or s % 2 == 0}
            self.bits = {slot: 128 if slot >= FIRST_VECTOR else 64 for slot in self.ids}
            self.disassembler = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)

    def instructions(self, start, stop):
        """Each as its addresses and its text."""
        for at, size, name, operands in self.disassembler.disasm_lite(
            self.memory.bytes[start:stop], start
        ):
            yield range(at, at + size), f"{name} {operands}"

    def pointers(self, text):
        """Values for the registers that make up an address."""
        if re.match(r"v?(push|pop)", text):
            text = "[sp]"
        found = re.search(r" \[(\w+)(?:, ([a-z]\w+))?", text) or re.search(r"(\w+)!?, \{()", text)
        if text == "[sp]":
            names = ["sp"]
        elif found and re.match(r"v?(ld|st)", text):
            names = [name for name in found.groups() if name]
        else:
            return {}
        named = THUMB_NAMES if self.thumb else {"sp": 31}
        slots = [named.get(name) or int(name[1:]) for name in names]
        return dict(zip(slots, (0x8000000, 4), strict=False))

    def secret_bits(self, bits):
        """Mostly none or few, so that a rule that misses one operand or carry is seen."""
        kind, at = self.rng.randrange(6), self.rng.randrange(bits)
        return [0, 0, 0, 1 << at, 0xFF << (at & ~7), self.rng.getrandbits(bits)][kind]

    def value(self, bits):
        choices = [self.rng.getrandbits(bits)] * 3 + [ones(bits), self.rng.randrange(40)]
        return self.rng.choice(choices)

    def run(self, code, values, secrets):
        state = self.tracker.state
        shared = ctypes.sizeof(state)
        ctypes.memset(ctypes.addressof(state) + shared, 0, self.hooks.shadow_size() - shared)
        state.site_count = 0
        for slot, register in self.ids.items():
            self.engine.reg_write(register, values[slot])
            state.slots[slot] = secrets[slot] & ones(64)
            if self.bits[slot] == 128:
                state.slots[slot + 1] = secrets[slot] >> 64
        state.slots[FLAGS] = secrets[FLAGS] >> 28
        state.slots[GE] = sum(0xFF << 8 * i for i in range(4) if secrets[FLAGS] >> 16 + i & 1)
        self.memory.bytes[DATA] = values["data"].to_bytes(DATA_BYTES, "little")
        self.tracker.memory[DATA] = secrets["data"].to_bytes(DATA_BYTES, "little")
        self.engine.emu_start(code.start | self.thumb, code.stop)

        after = {slot: self.engine.reg_read(register) for slot, register in self.ids.items()}
        shadow = {slot: state.slots[slot] for slot in self.ids}
        for slot in self.ids:
            if self.bits[slot] == 128:
                shadow[slot] |= state.slots[slot + 1] << 64
        greater = sum(1 << 16 + i for i in range(4) if state.slots[GE] >> 8 * i & 0xFF)
        shadow[FLAGS] = shadow[FLAGS] << 28 | greater | 1 << 27  # Q is read only by mrs
        after["data"] = int.from_bytes(self.memory.bytes[DATA], "little")
        shadow["data"] = int.from_bytes(self.tracker.memory[DATA], "little")
        return after, shadow

    def objection(self, code, text, trials):
        """What is wrong with the rule for these instructions, if anything."""
        flags = 0xF00F0000 if self.thumb else 0xF0000000
        sizes = self.bits | {"data": 8 * DATA_BYTES}
        pointers = {13 if self.thumb else 31: 0x8000000} | self.pointers(text)
        for _ in range(trials):
            values = {slot: self.value(bits) for slot, bits in sizes.items()} | pointers
            secrets = {slot: self.secret_bits(bits) for slot, bits in sizes.items()}
            secrets |= dict.fromkeys(pointers, 0)
            secrets["data"] = self.rng.getrandbits(sizes["data"])
            values[FLAGS] = self.rng.getrandbits(32) & flags
            secrets[FLAGS] &= flags
            first, shadow = self.run(code, values, secrets)
            if any(site.leak == Leak.UNFOLLOWED for site in self.tracker.sites()):
                return f"{text}: no rule"
            second, _ = self.run(code, {s: values[s] ^ secrets[s] for s in values}, secrets)
            for slot in sizes:
                if missed := (first[slot] ^ second[slot]) & ~shadow[slot]:
                    return f"{text}: bits {missed:#x} of slot {slot} are not marked"
        return None
