"""What differs between the instruction sets that a guest can run."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import unicorn

from kemrig.emulator.cores.core import Core
from kemrig.emulator.memory import Memory


class Registers(NamedTuple):
    """By Unicorn's numbers."""

    pc: int
    sp: int
    link: int
    call: int  # holds the number of a system call
    arguments: range
    it_state: int = 0  # Thumb's alone


class InstructionSet(ABC):
    """Decodes for one core, whose table gives each class of instruction its cost."""

    registers: Registers
    bits: int
    thumb_bit = 0
    checks_alignment = False  # it faults on some unaligned accesses that Unicorn lets through

    def __init__(self, core: Core) -> None:
        self.core = core

    @abstractmethod
    def new_engine(self) -> "unicorn.Uc": ...

    def prepare(self, engine: "unicorn.Uc") -> None:  # noqa: B027
        """Sets the system registers of an engine that has its memory."""

    def copy_registers(self, source: "unicorn.Uc", target: "unicorn.Uc") -> None:
        target.context_restore(source.context_save())

    @abstractmethod
    def decode(self, memory: Memory, pc: int) -> tuple[int, list[bytes | None]]:
        """An address, and a `struct instruction` for each halfword from there to beyond `pc`."""

    @abstractmethod
    def explain(self, memory: Memory, pc: int, timing: bool) -> str:
        """Why execution stopped at this instruction."""

    def refused_offsets(self, code: bytes) -> list[int]:
        """Where `code` holds instructions that Unicorn would run but the core would not."""
        return []
