"""The files that might make up an implementation, and a header for each name that they include.

This errs towards too much. The compiler then tells which of them are used.
"""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import provided
from kemrig.variants.dropin.adapter import Adapter
from kemrig.variants.dropin.inclusion import existing, names_in
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.text import without_comments

MOST_FILES = 2000
SOURCE_SUFFIXES = (".c", ".S", ".s")
CODE_SUFFIXES = (*SOURCE_SUFFIXES, ".h", ".i", ".inc", ".macros")


def _code_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix in CODE_SUFFIXES)


def _is_our_build(folder: Path) -> bool:
    """It lies inside the code when kemrig is run there, as with `--impl scheme=.`."""
    return any(link.is_symlink() for link in folder.glob("tree*/mk"))


def _code_under(directory: Path) -> list[Path]:
    """A subdirectory with an api.h of its own is another implementation."""
    found: list[Path] = []
    folders, seen = [directory], {directory, *directory.parents}
    for folder in folders:
        found += _code_in(folder)
        for child in sorted(folder.glob("[!.]*/")):
            is_foreign = (child / "api.h").exists() or _is_our_build(child)
            if child.resolve() not in seen and not is_foreign:
                seen.add(child.resolve())
                folders.append(child)
        if len(found) + len(folders) > MOST_FILES:
            raise BuildError(
                f"{directory} holds over {MOST_FILES} source files and directories",
                "name the directory of one implementation, or its SOURCES in an adapter",
            )
    return found


def _require_complete(paths: list[Path]) -> None:
    for path in paths:
        if path.is_symlink() and not path.exists():
            raise BuildError(
                f"{path} is a link to {path.readlink()}, which is missing or leads round a loop",
                "use the directory where it came from, with --impl, or copy it with cp -rL",
            )


class Offer:
    """`given` is what a layout or an adapter has settled; `named` are a Makefile's directories."""

    def __init__(self, adapter: Adapter, given: Recipe, named: Sequence[Path]) -> None:
        self.root, self._given = adapter.root, given
        self._shared = [*adapter.shared, *named]
        found = list(given.sources) or _code_under(self.root)
        own = [path for path in found if not self._is_excluded(path, adapter.excluded)]
        _require_complete([*own, *(self.root / n for n in ("api.h", "Makefile", "config.mk"))])
        self.own = [path for path in own if path.is_file()]
        self._folders = list(dict.fromkeys(path.parent for path in self.own))
        api = self.root / "api.h"
        self._is_pqclean = api.is_file() and b"PQCLEAN_" in api.read_bytes()

        self.borrowed: list[Path] = []  # sources beside the headers that it takes from elsewhere
        self.supplied: dict[str, Path | Provided] = {}  # headers that are not beside their user
        self.included: set[Path] = set()  # by another file, under some #if or other
        self.missing: set[str] = set()
        self.texts: dict[Path, bytes] = {}
        headers = [*given.api, *given.forced_includes, api]
        waiting = [*self.own, *(p for p in headers if isinstance(p, Path) and p.is_file())]
        for path in waiting:
            if path not in self.texts:
                self.texts[path] = path.read_bytes()
                waiting += self._included_by(path)

    @property
    def sources(self) -> list[Path]:
        return [path for path in self.own if path.suffix in SOURCE_SUFFIXES]

    def mentions(self, pattern: str) -> bool:
        """Outside comments, but under any #if."""
        texts = (text.decode(errors="replace") for text in self.texts.values())
        return any(re.search(pattern, t) and re.search(pattern, without_comments(t)) for t in texts)

    def _is_excluded(self, path: Path, patterns: Sequence[str]) -> bool:
        relative = Path(os.path.relpath(path, self.root))
        parts = [relative, *relative.parents[:-1]]
        return any(part.match(pattern) for part in parts for pattern in patterns)

    def _included_by(self, file: Path) -> list[Path]:
        found = []
        for name in names_in(self.texts[file]):
            near = next(existing(name, [file.parent, self.root]), None)
            if name in provided.IMPOSED and name not in self._given.supplied:
                self.supplied[name] = provided.HEADERS[name]
                found += [near] if near else []
            elif near:
                self.included.add(near)
                found += [near, *self._sources_beside(near)]
            elif named := next(existing(name, self._given.includes), None):
                found.append(named)
            elif name not in self._given.supplied:
                is_quoted = b'"%s"' % os.fsencode(name) in self.texts[file]
                if isinstance(far := self._search(name, is_quoted), Path):
                    found += [far, *self._sources_beside(far)]
        return found

    def _sources_beside(self, header: Path) -> list[Path]:
        """Its namesake comes first."""
        is_another = (header.parent / "api.h").exists()
        if self._given.sources or header.is_relative_to(self.root) or is_another:
            return []
        beside = [path for path in _code_in(header.parent) if path.suffix in SOURCE_SUFFIXES]
        beside = [path for path in beside if path.is_file()]
        namesakes = [path for path in beside if path.stem == header.stem]
        self.borrowed = list(dict.fromkeys([*namesakes, *self.borrowed, *beside]))
        return beside

    def _search(self, name: str, is_quoted: bool) -> Path | Provided | None:
        """Its own directories, those that its Makefile names, ours, and then its neighbours."""
        if name not in self.supplied:
            takes_ours = self._is_pqclean or name == "hal.h"
            theirs = self._folders if takes_ours else [*self._folders, *self._shared]
            found = next(existing(name, theirs), None) or provided.HEADERS.get(name)
            if not found and is_quoted:
                found = next(existing(name, [*self._shared, *self._neighbours]), None)
            if found:
                self.supplied[name] = found
            else:
                self.missing.add(name)
        return self.supplied.get(name)

    @cached_property
    def _neighbours(self) -> list[Path]:
        """Directories of shared code, as in ../common, ../../hash and PQClean's common."""
        parents = self.root.parents[:2]
        folders = [f for parent in parents for f in (parent, *sorted(parent.glob("[!.]*/")))]
        return [folder for folder in folders if not os.path.lexists(folder / "api.h")]
