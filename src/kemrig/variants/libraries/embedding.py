"""Does a loader's work beforehand, so that a static AArch64 runner can link a shared library.

The result is assembly, which common/compat/libraries/embedded.S includes. It holds the library's
sections at their own distances from each other, so no instruction changes. Each word that a loader
would fill in becomes an expression for the linker.
"""

import io
import re
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

_WORD = 8
_LARGEST_PAGE = 1 << 16
_LARGEST_THREAD_ALIGNMENT = 1 << 12
# R_AARCH64_*
_NONE, _ABSOLUTE, _GLOBAL_DATA, _JUMP_SLOT, _RELATIVE = 0, 257, 1025, 1026, 1027
_THREAD_OFFSET, _THREAD_DESCRIPTOR, _INDIRECT = 1030, 1031, 1032
_INDIRECT_FUNCTION = "STT_LOOS"  # GNU's STT_GNU_IFUNC
_RELOCATION = struct.Struct("<QIIq")  # place, kind, symbol, addend
_HELD = ("SHT_PROGBITS", "SHT_NOBITS", "SHT_INIT_ARRAY", "SHT_FINI_ARRAY")
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w.$]*", re.ASCII)
# The runner's take the place of any that the library defines, as mk/library.mk has it on native.
_REPLACED = {"randombytes", "PQCLEAN_randombytes", "randombytes_internal_void_voidstar_longlong"}


class NeedsLoader(Exception):
    """Says what the library has that only a real loader can serve."""


def stand_ins(functions: Iterable[str]) -> str:
    """Each ends the run with its name, unless the runner defines that function."""
    return "".join(
        f"stand_in {name}\n" for name in sorted(filter(_PLAIN_NAME.fullmatch, functions))
    )


class Embedding:
    def __init__(self, content: bytes) -> None:
        self._elf = elf = ELFFile(io.BytesIO(content))
        self._symbols = [
            s for table in elf.iter_sections("SHT_DYNSYM") for s in table.iter_symbols()
        ]
        self._imports = {
            s.name: s for s in self._symbols if s.name and s["st_shndx"] == "SHN_UNDEF"
        }
        self._sections = list(elf.iter_sections())
        held = [
            section
            for section in sorted(self._sections, key=lambda section: section["sh_addr"])
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
            and section["sh_type"] in _HELD
            and not section.name.startswith(".eh_frame")
            and not section["sh_flags"] & SH_FLAGS.SHF_TLS
        ]
        self._code = [section for section in held if not section["sh_flags"] & SH_FLAGS.SHF_WRITE]
        self._data = [section for section in held if section["sh_flags"] & SH_FLAGS.SHF_WRITE]
        self._indirect: list[str] = []  # the words that hold a resolver, until it has been run

        # By the library's own addresses: where its code's pages start, and where its data's do.
        page = min(_LARGEST_PAGE, *(each["p_align"] for each in elf.iter_segments("PT_LOAD")))
        code_end = max(section["sh_addr"] + section["sh_size"] for section in self._code)
        self._border = self._data[0]["sh_addr"] // page * page if self._data else code_end
        if self._border < code_end:
            raise NeedsLoader("writable pages among its code")
        pages = -((self._code[0]["sh_addr"] - self._border) // _LARGEST_PAGE)
        self._start = self._border - pages * _LARGEST_PAGE

    @property
    def imported_functions(self) -> set[str]:
        """Those that it must have. A variable can have no stand-in, so the linker names it."""
        imports = self._imports.items()
        return {name for name, s in imports if s["st_info"]["type"] != "STT_OBJECT"} - self._weak

    @property
    def _weak(self) -> set[str]:
        return {name for name, s in self._imports.items() if s["st_info"]["bind"] == "STB_WEAK"}

    def require_direct(self, functions: Iterable[str]) -> None:
        """The glue calls these by their addresses."""
        indirect = {s.name for s in self._symbols if s["st_info"]["type"] == _INDIRECT_FUNCTION}
        if called := sorted(indirect.intersection(functions)):
            raise NeedsLoader(f"{called[0]} as an indirect function")

    def assembly(self, file: str) -> str:
        """`file` is the library's path, as a string of the assembler's."""
        filled = dict(self._relocated())
        lines = [*self._code_lines(file), *self._data_lines(filled), *self._names()]
        lines += [
            "begin_resolving",
            *(f"resolve ({word})" for word in self._indirect),
            "end_resolving",
        ]
        lines += ['.section .init_array, "aw"', ".balign 8", ".quad .Lresolve"]
        lines += [f".quad {constructor}" for constructor in self._constructors(filled)]
        lines += [f".weak {_quoted(name)}" for name in sorted(self._weak)]
        return "\n".join(lines) + "\n"

    def _at(self, address: int) -> str:
        if address < self._border:
            return f".Lcode + {address - self._start}"
        return f".Ldata + {address - self._border}"

    def _relocated(self) -> Iterator[tuple[int, str]]:
        """The address of each word that a loader fills in, and its value."""
        for section in self._sections:
            if section["sh_type"] == "SHT_RELA" and section["sh_flags"] & SH_FLAGS.SHF_ALLOC:
                for place, kind, symbol, addend in _RELOCATION.iter_unpack(section.data()):
                    if kind != _NONE:
                        yield from self._filled(place, kind, self._symbols[symbol], addend)
            elif section["sh_type"] == "SHT_RELR":
                words = {at: word for each in self._data for at, word in _words(each)}
                for place in (each["r_offset"] for each in section.iter_relocations()):
                    yield place, self._at(words.get(place, 0))

    def _filled(self, place: int, kind: int, symbol: Any, addend: int) -> Iterator[tuple[int, str]]:
        """The thread pointer is zero, so a thread's variable has its address for an offset."""
        if kind == _INDIRECT or symbol["st_info"]["type"] == _INDIRECT_FUNCTION:
            self._indirect.append(self._at(place))
        if kind not in (_THREAD_OFFSET, _THREAD_DESCRIPTOR):
            yield place, self._value(kind, symbol, addend)
            return
        if symbol.name in self._imports:
            raise NeedsLoader(f"a use of another library's thread-local variable, {symbol.name}")
        offset = f".Lthread + {symbol['st_value'] + addend}"
        if kind == _THREAD_DESCRIPTOR:
            yield from ((place, ".Ldescribed_offset"), (place + _WORD, offset))
        else:
            yield place, offset

    def _value(self, kind: int, symbol: Any, addend: int) -> str:
        if kind in (_RELATIVE, _INDIRECT):
            return self._at(addend)
        if kind not in (_ABSOLUTE, _GLOBAL_DATA, _JUMP_SLOT):
            raise NeedsLoader(f"a relocation of type {kind}")
        if symbol.name in self._imports or symbol.name in _REPLACED:
            return f"{_quoted(symbol.name)} + {addend}"
        return self._at(symbol["st_value"] + addend)

    def _code_lines(self, file: str) -> Iterator[str]:
        yield from ('.section .library.code, "ax"', f".balign {_LARGEST_PAGE}", ".Lcode:")
        for section in self._code:
            yield f".org {self._at(section['sh_addr'])}"
            yield f".incbin {file}, {section['sh_offset']}, {section['sh_size']}"
        yield f".org .Lcode + {self._border - self._start}"

    def _data_lines(self, filled: dict[int, str]) -> Iterator[str]:
        yield from ('.section .library.data, "aw"', f".balign {_LARGEST_PAGE}", ".Ldata:")
        words: dict[int, int] = {}
        for section in self._data:
            for address, word in _words(section):
                words[address] = words.get(address, 0) | word  # two sections may share one
        thread = self._thread_words()
        if not filled.keys() <= words.keys() | thread.keys():
            raise NeedsLoader("relocations in its code, or unaligned ones")
        following = self._border
        for address, word in words.items():
            if word or address in filled:
                if address != following:
                    yield f".org {self._at(address)}"
                yield f".quad {filled.get(address, word)}"
                following = address + _WORD
        ends = [section["sh_addr"] + section["sh_size"] for section in self._data]
        yield f".org {self._at(max([following, *ends]))}"
        yield from (f".balign {_LARGEST_THREAD_ALIGNMENT}", ".Lthread:")
        yield from (f".quad {filled.get(address, word)}" for address, word in thread.items())
        for segment in self._elf.iter_segments("PT_TLS"):
            yield f".zero {segment['p_memsz']}"

    def _thread_words(self) -> dict[int, int]:
        """The first values of the one thread's variables."""
        return {
            segment["p_vaddr"] + at: int.from_bytes(segment.data()[at : at + _WORD], "little")
            for segment in self._elf.iter_segments("PT_TLS")
            for at in range(0, segment["p_filesz"], _WORD)
        }

    def _names(self) -> Iterator[str]:
        """Functions keep their names for reports, but only prefixed ones are global."""
        tables = [section for section in self._sections if section["sh_type"] == "SHT_SYMTAB"]
        symbols = [*(s for table in tables for s in table.iter_symbols()), *self._symbols]
        functions = {
            symbol.name: symbol
            for symbol in symbols
            if _is_function(symbol)
            and isinstance(symbol["st_shndx"], int)
            and symbol["st_value"] < self._border
            and _PLAIN_NAME.fullmatch(symbol.name)
            and symbol.name not in self._imports
            and symbol.name not in _REPLACED
        }
        for name, symbol in functions.items():
            yield f"function {name}, ({self._at(symbol['st_value'])}), {symbol['st_size']}"
            if symbol["st_info"]["bind"] != "STB_LOCAL":
                yield f"export {name}"

    def _constructors(self, filled: dict[int, str]) -> Iterator[str]:
        for section in self._sections:
            if section["sh_type"] == "SHT_DYNAMIC":
                yield from (self._at(tag["d_ptr"]) for tag in section.iter_tags("DT_INIT"))
        for section in self._data:
            if section["sh_type"] == "SHT_INIT_ARRAY":
                yield from (filled[at] for at, _ in _words(section) if at in filled)


def _is_function(symbol: Any) -> bool:
    """Assembly may export one without giving it a type."""
    kind, binding = symbol["st_info"]["type"], symbol["st_info"]["bind"]
    return bool(kind == "STT_FUNC" or (kind == "STT_NOTYPE" and binding != "STB_LOCAL"))


def _words(section: Any) -> Iterator[tuple[int, int]]:
    """The aligned words that cover it, each with its address."""
    if section["sh_type"] != "SHT_NOBITS":
        before = section["sh_addr"] % _WORD
        content = bytes(before) + section.data()
        for number, (word,) in enumerate(
            struct.iter_unpack("<Q", content + bytes(-len(content) % _WORD))
        ):
            yield section["sh_addr"] - before + _WORD * number, word


def _quoted(name: str) -> str:
    if not _PLAIN_NAME.fullmatch(name):
        raise NeedsLoader("an import whose name the assembler cannot spell")
    return f'"{name}"'
