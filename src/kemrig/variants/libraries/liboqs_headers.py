"""The sizes of liboqs's schemes, which its headers give and its compiled code does not."""

import re
from pathlib import Path

from kemrig.primitives.primitive import Primitive
from kemrig.variants.dropin.text import read


def schemes_in(folder: Path, primitive: Primitive) -> dict[str, dict[str, int]]:
    """The sizes of each scheme that has a header in the folder, by liboqs's name for it."""
    kind = primitive.short_directory
    header = "".join(map(read, sorted(folder.glob(f"{kind}_*.h"))))
    found = re.findall(rf"define OQS_{kind.upper()}_(\w+)_length_(\w+) (\d+)", header)
    lengths = {(scheme, what): int(length) for scheme, what, length in found}
    names = {buffer.macro: buffer.title.replace(" ", "_") for buffer in primitive.buffers.values()}
    return {
        scheme: {size: lengths[scheme, what] for size, what in names.items()}
        for scheme, _ in lengths
        if all((scheme, what) in lengths for what in names.values())
    }


def schemes_installed_with(library: Path, primitive: Primitive) -> dict[str, dict[str, int]]:
    """A build or an installation has include/oqs/ beside lib/, and Debian has lib/TRIPLET/."""
    folders = (above / "include" / "oqs" for above in library.resolve().parents[:3])
    nearest = next(filter(Path.is_dir, folders), None)
    return schemes_in(nearest, primitive) if nearest else {}
