"""Which files go into a recipe's mirror.

One mirror serves every compiler and platform, so it holds whatever any branch of any #if might
include. A file too many does no harm: the compiler decides what is read.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kemrig.variants.dropin.recipe import Recipe

_INCLUDE = re.compile(rb'(?:#\s*include|\.include|\.incbin)\s*["<]([^">\n\0]+)')


def names_in(text: bytes) -> list[str]:
    return [os.fsdecode(name) for name in _INCLUDE.findall(text)]


def existing(name: str, folders: Iterable[Path]) -> Iterator[Path]:
    paths = (Path(os.path.normpath(folder / name)) for folder in folders)
    return filter(os.path.isfile, paths)


def closure(files: Iterable[Path], folders: Sequence[Path]) -> set[Path]:
    """The files, and all that they might include from beside them or from the folders."""
    found = set(files)
    waiting = list(found)
    while waiting:
        file = waiting.pop()
        for name in names_in(file.read_bytes()):
            new = set(existing(name, [file.parent, *folders])) - found
            found |= new
            waiting += new
    return found


def files_of(recipe: Recipe) -> set[Path]:
    files = {path for path in (*recipe.libraries, *recipe.makefiles) if isinstance(path, Path)}
    for part in (recipe, *recipe.parts):
        folders = [*part.includes, *recipe.includes]
        named = [*part.sources, *part.forced_includes, *part.supplied.values()]
        if part is recipe:
            named += [*recipe.api, *recipe.files, *recipe.replaced]
        texts = [text for text in part.supplied.values() if isinstance(text, str)]
        names = [name for name in (*part.forced_includes, *recipe.api) if isinstance(name, str)]
        names += [name for text in texts for name in names_in(text.encode())]
        roots = [path for path in named if isinstance(path, Path)]
        roots += [path for name in names for path in existing(name, folders)]
        files |= closure(roots, folders)
    return files
