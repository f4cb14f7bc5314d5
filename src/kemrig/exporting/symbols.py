"""The names that an export has to prefix."""

from collections.abc import Iterable
from pathlib import Path

from elftools.elf.elffile import ELFFile


def defined_globals(objects: Iterable[Path]) -> list[str]:
    names: set[str] = set()
    for path in objects:
        with path.open("rb") as stream:
            names.update(
                symbol.name
                for symbol in ELFFile(stream).get_section_by_name(".symtab").iter_symbols()
                if symbol["st_info"]["bind"] != "STB_LOCAL" and symbol["st_shndx"] != "SHN_UNDEF"
            )
    return sorted(names)
