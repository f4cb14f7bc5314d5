"""The guest's address space: one flat mapping, with permissions that the hooks enforce."""

import mmap
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from kemrig.core.errors import TargetError

READ, WRITE, EXECUTE = 1, 2, 4  # the same in Linux and in Unicorn
_MAPPED = 8
PAGE = 4096
SIZE = 512 << 20  # the host commits only the pages that are touched

_GRANULE = 64 << 10  # the largest page of an AArch64 kernel
_STACK_TOP = SIZE - _GRANULE
_STACK_BOTTOM = _STACK_TOP - (9 << 20)  # 8 MiB for a call, and room for its callers
_HEAP_TOP = _STACK_BOTTOM - (64 << 20)
_BELOW_STACK_POINTER = 4096  # how far a push reaches
_SEGMENT_FLAGS = ((4, READ), (2, WRITE), (1, EXECUTE))


def _round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def _pages(address: int, length: int) -> slice:
    return slice(address // PAGE, _round_up(address + length, PAGE) // PAGE)


class Memory:
    """A loaded image, a stack, and room for anonymous mappings."""

    # Above it lie zeros: no arguments, no environment and no auxiliary vector.
    stack_pointer = _STACK_TOP - 64

    def __init__(self, image: Path) -> None:
        self.bytes = mmap.mmap(-1, SIZE, flags=mmap.MAP_PRIVATE)
        self.permissions = bytearray(SIZE // PAGE)
        self.code = range(0)  # covers every executable page
        self._unused = 0
        try:
            with image.open("rb") as file:
                self.entry = self._load(ELFFile(file))
        except (OSError, ELFError, ValueError) as error:
            raise TargetError(
                f"the emulator cannot load {image}: {error}",
                "it runs static AArch64 and Thumb ELF executables, linked with -static -no-pie",
            ) from error
        self._image_end = self._unused
        self._buffers: list[range] = []  # what the guest has made writable, in that order
        self._grant(_STACK_BOTTOM, _STACK_TOP - _STACK_BOTTOM, READ | WRITE)

    def _load(self, elf: ELFFile) -> int:
        self.instruction_set = "thumb" if elf["e_machine"] == "EM_ARM" else "aarch64"
        if elf["e_machine"] not in ("EM_AARCH64", "EM_ARM") or elf["e_type"] != "ET_EXEC":
            raise ValueError(f"it is {elf['e_type']} for {elf['e_machine']}")
        if any(elf.iter_segments("PT_INTERP")):
            raise ValueError("it is linked dynamically")
        for segment in elf.iter_segments("PT_LOAD"):
            start, data = segment["p_vaddr"], segment.data()
            end = start + max(segment["p_memsz"], len(data))
            if len(data) < segment["p_filesz"]:
                raise ValueError("it is truncated")
            if end > _HEAP_TOP:
                raise ValueError(f"a segment ends at {end:#x}, beyond {_HEAP_TOP:#x}")
            access = sum(right for flag, right in _SEGMENT_FLAGS if segment["p_flags"] & flag)
            self.bytes[start : start + len(data)] = data
            self._grant(start, end - start, access)
            self._unused = max(self._unused, end)
            if access & EXECUTE:  # segments come in ascending order
                first = self.code.start if self.code else start - start % PAGE
                self.code = range(first, _round_up(end, PAGE))
        return int(elf["e_entry"])

    def _grant(self, address: int, length: int, access: int) -> None:
        pages = _pages(address, length)
        self.permissions[pages] = bytes([access | _MAPPED]) * (pages.stop - pages.start)

    def allows(self, address: int, length: int, access: int) -> bool:
        pages = self.permissions[_pages(address, length)]
        return address + length <= SIZE and all(page & access for page in set(pages))

    def map(self, length: int, access: int) -> int | None:
        """Fresh zeroed pages, after a gap, or None if there is no room."""
        address = _round_up(self._unused, _GRANULE) + _GRANULE
        if address + length > _HEAP_TOP:
            return None
        self._unused = address + length
        self._grant(address, length, _as_data(access))
        return address

    def protect(self, address: int, length: int, access: int) -> bool:
        if not self.allows(address, length, _MAPPED):
            return False
        self._grant(address, length, _as_data(access))
        if access & WRITE:
            self._buffers.append(range(address, address + length))
        return True

    def top_of_ram(self, size: int) -> tuple[range, range]:
        """The buffers and the stack that would lie in the top `size` bytes of a microcontroller's
        RAM. There the buffers are variables of main(), and calls get the stack below them."""
        end = self._image_end
        for buffer in self._buffers:
            if within := buffer[:size]:
                end, size = within.stop, size - len(within)
        return range(self._image_end, end), range(_STACK_TOP - size, _STACK_TOP)

    def word(self, address: int) -> int:
        return int.from_bytes(self.bytes[address : address + 4], "little")

    def is_stack_overflow(self, address: int, stack_pointer: int) -> bool:
        """Of a refused access. It goes by the pointer, since a frame may reach beyond any guard."""
        lowest = stack_pointer - _BELOW_STACK_POINTER
        return address >= lowest and (lowest < 0 or not self.allows(lowest, 1, WRITE))

    def describe(self, address: int) -> str:
        """What kind of page refused an access."""
        page = self.permissions[address // PAGE] if address < SIZE else 0
        if not page:
            return "unmapped"
        if not page & READ:
            return "guard page"
        return "data" if page & WRITE else "read-only"


def _as_data(access: int) -> int:
    """Only the image's own code may run, and whatever is writable is readable."""
    return READ | WRITE if access & WRITE else access & READ
