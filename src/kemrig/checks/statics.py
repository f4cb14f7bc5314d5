"""Finds the static variables of a variant, and of the hashes that it links, in its runner."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Symbol

from kemrig.core.values import Image

_ORIGINS = {"static": "kemrig_origin", "thread": "kemrig_thread_origin"}
_LINKERS_OWN = (".got", ".relro", ".data.rel.ro", ".tm_clone_table")


@dataclass(frozen=True)
class Static:
    name: str
    file: str  # empty for a global, and under LTO
    storage: Literal["static", "thread"]
    offset: int  # from the runner's origin for that storage
    size: int

    @property
    def peek(self) -> str:
        """The runner's command that reads it."""
        return f"peek {self.storage} {self.offset % 2**64} {self.size}"

    def __str__(self) -> str:
        return f"{self.name} ({self.file})" if self.file else self.name


def statics_of(image: Image) -> list[Static]:
    """All that is writable, less the runner's own. Only the runner's objects can say which is
    which, since under LTO the variant's hold no symbols."""
    runners = set()
    for path in image.runner_objects:
        with path.open("rb") as stream:
            for file, symbol in _symbols(ELFFile(stream)):
                runners |= {(place, symbol.name, symbol["st_size"]) for place in (file, "")}
    with image.path.open("rb") as stream:
        found = _writable(ELFFile(stream))
        return [static for static, size in found if (static.file, static.name, size) not in runners]


def _symbols(elf: ELFFile) -> Iterator[tuple[str, Symbol]]:
    """Each with the name of its source, if it is local."""
    file = ""
    for symbol in elf.get_section_by_name(".symtab").iter_symbols():
        if symbol["st_info"]["type"] == "STT_FILE":
            file = symbol.name
        elif symbol.name and not symbol.name.startswith("$"):
            yield (file if symbol["st_info"]["bind"] == "STB_LOCAL" else ""), symbol


def _writable(elf: ELFFile) -> Iterator[tuple[Static, int]]:
    """With its declared size. An assembler's label declares none, and reaches to the next."""
    symbols = list(_symbols(elf))
    values = {symbol.name: symbol["st_value"] for _, symbol in symbols}
    for index, section in enumerate(elf.iter_sections()):
        flags = section["sh_flags"]
        holds_data = section["sh_type"] in ("SHT_PROGBITS", "SHT_NOBITS")
        if not (holds_data and flags & SH_FLAGS.SHF_WRITE) or section.name.startswith(_LINKERS_OWN):
            continue
        storage: Literal["static", "thread"] = "thread" if flags & SH_FLAGS.SHF_TLS else "static"
        if _ORIGINS[storage] not in values:
            continue  # without a C library there is no thread storage to use
        own = [(file, symbol) for file, symbol in symbols if symbol["st_shndx"] == index]
        sized = {symbol["st_value"] for _, symbol in own if symbol["st_size"]}
        starts = {symbol["st_value"] for _, symbol in own}
        end = section["sh_addr"] + section["sh_size"]
        for file, symbol in own:
            start, declared = symbol["st_value"], symbol["st_size"]
            size = declared
            if start not in sized and section["sh_addr"] <= start < end:
                size = min(later for later in (*starts, end) if later > start) - start
            if size:
                offset = start - values[_ORIGINS[storage]]
                yield Static(symbol.name, file, storage, offset, size), declared
