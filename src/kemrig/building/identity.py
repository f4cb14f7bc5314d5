"""Whether two runners are the same program."""

import hashlib

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile

from kemrig.core.values import Image

_SYSTEM_LIBRARIES = ("libc.so", "libdl.so", "libm.so", "ld-")


def same_program(a: Image, b: Image) -> bool:
    """Whether they load the same bytes at the same addresses. Comments, line numbers and the
    directory of the build reach only the debugging information, and the IDs derived from it."""
    return a.path == b.path or _loaded(a) == _loaded(b)


def _loaded(image: Image) -> bytes:
    digest = hashlib.sha256()
    with image.path.open("rb") as stream:
        try:
            sections = list(ELFFile(stream).iter_sections())
        except ELFError:  # macOS
            return image.path.read_bytes()
        for section in sections:
            if isinstance(section, DynamicSection) and _links_other_libraries(section):
                digest.update(image.build_id.encode())  # which covers their contents
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_type"] != "SHT_NOTE":
                digest.update(repr((section.name, section["sh_addr"], section["sh_size"])).encode())
                digest.update(section.data().replace(image.build_id.encode(), b""))
    return digest.digest()


def _links_other_libraries(section: DynamicSection) -> bool:
    needed = (getattr(tag, "needed", "") for tag in section.iter_tags("DT_NEEDED"))
    return not all(name.startswith(_SYSTEM_LIBRARIES) for name in needed)
