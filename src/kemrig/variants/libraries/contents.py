"""What a static or shared ELF library defines and needs, and which processor it is for."""

import io
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from kemrig.building.compilers import ARMV7EM
from kemrig.building.symbols import symbols_of
from kemrig.core.errors import UsageError

_ARCHIVE, _THIN_ARCHIVE, _ELF = b"!<arch>\n", b"!<thin>\n", b"\x7fELF"
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_MEMBER_HEADER = 60  # bytes, with the member's length in decimal at 48 to 58
_ARCHES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64", "EM_ARM": ARMV7EM}
DAMAGE = (ELFError, IndexError, ValueError, struct.error)
_LOADERS_SYMBOLS = {6: "thread-local variables", 10: "indirect functions"}  # by STT_*


class Linked(NamedTuple):
    needs: set[str]  # what is left undefined
    for_loader: str  # what it has that a C library's start-up code must prepare, if anything


def is_library(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(8).startswith((_ARCHIVE, _THIN_ARCHIVE, _ELF, *_MACH_O))


def calls_openssl(imports: Iterable[str]) -> bool:
    return any(name.startswith(("EVP_", "OPENSSL_", "CRYPTO_")) for name in imports)


class Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.content = path.read_bytes()
        self.is_shared = self.content.startswith(_ELF)
        self.dependencies: list[str] = []  # the shared libraries that it names
        self._members: dict[str, int] = {}  # where an archive defines each symbol
        if self.content.startswith(_THIN_ARCHIVE):
            raise UsageError(f"{path} is a thin archive", "make it again without ar's option T")
        try:
            elf = self._read_shared() if self.is_shared else self._read_archive()
        except DAMAGE:
            raise self.unreadable() from None
        self.arch = _arch_of(elf)

    def unreadable(self) -> UsageError:
        return UsageError(
            f"{self.path} is damaged, or is not a library of ELF machine code",
            "give a Linux or Cortex-M .a or .so, built without -flto, or the source directory",
        )

    def _read_shared(self) -> ELFFile:
        elf = ELFFile(io.BytesIO(self.content))
        if elf["e_type"] != "ET_DYN":
            raise UsageError(
                f"{self.path} is an object or a program, not a library",
                "put objects in an archive: ar rcs libkem.a *.o",
            )
        self.defined = set(symbols_of(self.content, "SHT_DYNSYM").defines)
        for section in elf.iter_sections("SHT_DYNAMIC"):
            self.dependencies += [tag.needed for tag in section.iter_tags("DT_NEEDED")]
        return elf

    def _read_archive(self) -> ELFFile:
        """Its first member is the index: a count, that many offsets, then that many names."""
        if not self.content.startswith(_ARCHIVE):
            raise self.unreadable()
        if not self.content.startswith(b"/ ", len(_ARCHIVE)):
            raise UsageError(
                f"{self.path} has no index of ELF symbols",
                "run ranlib on it; for code that is not built for Linux or Cortex-M, give the "
                "source directory",
            )
        index = self._member(len(_ARCHIVE))
        (count,) = struct.unpack_from(">I", index)
        offsets = struct.unpack_from(f">{count}I", index, 4)
        names = index[4 + 4 * count :].decode(errors="replace").split("\0")
        self._members = dict(zip(names, offsets, strict=False))
        self.defined = set(self._members)
        self._member(max(offsets))  # it is all there
        return ELFFile(io.BytesIO(self._member(offsets[0])))

    def _member(self, offset: int) -> bytes:
        start = offset + _MEMBER_HEADER
        end = start + int(self.content[offset + 48 : offset + 58])
        if end > len(self.content):
            raise self.unreadable()
        return self.content[start:end]

    def linked_for(self, functions: Iterable[str]) -> Linked:
        """The members of an archive that those functions lead to."""
        pending, wanted, linked = list(functions), set(), set()
        for_loader = ""
        while pending:
            name = pending.pop()
            wanted.add(name)
            if (offset := self._members.get(name)) and offset not in linked:
                linked.add(offset)
                try:
                    member = self._member(offset)
                    pending += symbols_of(member).uses
                    for_loader = for_loader or _for_a_loader(ELFFile(io.BytesIO(member)))
                except DAMAGE:
                    raise self.unreadable() from None
        return Linked(wanted - self.defined, for_loader)


def _for_a_loader(member: ELFFile) -> str:
    """By the low half of st_info. This reads the tables itself, since they can be very long."""
    kinds: set[int] = set()
    for table in member.iter_sections("SHT_SYMTAB"):
        st_info = 4 if member.elfclass == 64 else 12
        kinds |= {byte & 15 for byte in table.data()[st_info :: table["sh_entsize"]]}
    return " and ".join(what for kind, what in _LOADERS_SYMBOLS.items() if kind in kinds)


def _arch_of(elf: ELFFile) -> str:
    machine = str(elf["e_machine"])
    if machine == "EM_ARM" and not _is_for_cortex_m(elf):
        return "arm32"
    return _ARCHES.get(machine, machine.removeprefix("EM_").lower())


def _is_for_cortex_m(elf: ELFFile) -> bool:
    return any(
        attribute.value == ord("M")
        for section in elf.iter_sections("SHT_ARM_ATTRIBUTES")
        for vendor in section.iter_subsections("aeabi")
        for group in vendor.iter_subsubsections()
        for attribute in group.iter_attributes("TAG_CPU_ARCH_PROFILE")
    )
