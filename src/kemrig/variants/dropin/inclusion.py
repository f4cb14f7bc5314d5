"""Which files a source might include, by its text.

One mirror serves every compiler, platform and flag, and the preprocessor follows only one set of
branches, so it cannot answer this. The answer errs towards too much, and decides nothing that is
built or reported: it fills a mirror, or spares the compiler a question whose answer must be no.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kemrig.variants.dropin.recipe import Recipe

_INCLUDE = re.compile(rb'(?:#\s*include|\.include|\.incbin)\s*["<]([^">\n\0]+)')
_NAMED_BY_A_MACRO = re.compile(rb"#\s*include\s+\w")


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


def possible_reads(recipe: Recipe) -> dict[Path, set[Path]]:
    """For each source, itself and all that it might include. A macro might name any of `files`."""
    parts = (recipe, *recipe.parts)
    folders = [folder for part in parts for folder in part.includes]
    supplied = [file for part in parts for file in part.supplied.values() if isinstance(file, Path)]
    forced = [file for part in parts for file in part.forced_includes if isinstance(file, Path)]
    shared = closure([*supplied, *forced], folders)
    sources = [source for part in parts for source in part.sources]
    reads = {source: closure([source], folders) | shared for source in sources}
    unsure = {f for f in set().union(*reads.values()) if _NAMED_BY_A_MACRO.search(f.read_bytes())}
    return {s: files.union(recipe.files) if files & unsure else files for s, files in reads.items()}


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
