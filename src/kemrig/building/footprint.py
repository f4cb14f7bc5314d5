"""The size of a variant's own code and data, without common/ and the runner."""

from typing import Literal

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from kemrig.core.values import Image

Section = Literal["text", "rodata", "data", "bss"]


def code_size(image: Image) -> dict[Section, int]:
    """Empty where the objects hold no ELF machine code: under LTO, and on macOS."""
    sizes: dict[Section, int] = {"text": 0, "rodata": 0, "data": 0, "bss": 0}
    for path in image.kem_objects:
        with path.open("rb") as stream:
            try:
                sections = list(ELFFile(stream).iter_sections())
            except ELFError:
                return {}
        for section in sections:
            flags = section["sh_flags"]
            if section.name.startswith(".gnu.lto"):
                return {}
            if not flags & SH_FLAGS.SHF_ALLOC or section.name.startswith((".eh_frame", ".note")):
                continue
            if flags & SH_FLAGS.SHF_EXECINSTR:
                sizes["text"] += section["sh_size"]
            elif section["sh_type"] == "SHT_NOBITS":
                sizes["bss"] += section["sh_size"]
            else:
                sizes["data" if flags & SH_FLAGS.SHF_WRITE else "rodata"] += section["sh_size"]
    return sizes
