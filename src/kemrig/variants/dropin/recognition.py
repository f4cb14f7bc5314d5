"""Tells which primitive the code that --impl names is for, when its scheme is a new one."""

import contextlib
import re
from pathlib import Path

from kemrig import primitives
from kemrig.core.errors import BuildError
from kemrig.primitives.primitive import Primitive
from kemrig.variants.dropin import adapter
from kemrig.variants.libraries.layout import primitives_offered

_MOST_FILES = 200


def primitive_of(path: Path, scheme: str) -> Primitive:
    """By a library's symbols, the directory above, the functions named most, or the scheme's name.

    The text is read raw, since no flags are known yet. A wrong guess cannot build: the sizes and
    functions that the runner asks for are then missing.
    """
    if offered := primitives_offered(path, scheme):
        return offered[0]
    known = primitives.PRIMITIVES.values()
    texts = []
    with contextlib.suppress(OSError, BuildError):  # staging it will say what is wrong
        code, keys = _code(path)
        for primitive in known:
            others = {key for other in known if other is not primitive for key in other.c_functions}
            homes = (primitive.directory, f"src/{primitive.short_directory}")
            is_above = any(above.match(home) for above in code[0].parents[1:3] for home in homes)
            if is_above or keys & (primitive.c_functions.keys() - others):
                return primitive
        texts = [file.read_bytes() for file in code[:_MOST_FILES] if file.is_file()]

    def evidence(primitive: Primitive) -> tuple[int, bool]:
        names = (function.name for function in primitive.c_functions.values())
        pattern = re.compile(rf"(?:{'|'.join(names)})\b".encode())
        mentions = sum(len(pattern.findall(text)) for text in texts)
        return mentions, bool(re.fullmatch(primitive.scheme_names, scheme.lower()))

    return max(known, key=evidence)  # the first, if nothing tells


def _code(path: Path) -> tuple[list[Path], set[str]]:
    """Its place and its nearest files, and the keys under which an adapter names functions."""
    if path.is_file() and not adapter.is_adapter(path):
        return [path if path.suffix == ".c" else path.parent], set()
    typed = adapter.read(path)
    files = typed.recipe.sources or sorted(typed.root.glob("*.[ch]"))
    return [typed.root, *files], set(typed.recipe.functions)
