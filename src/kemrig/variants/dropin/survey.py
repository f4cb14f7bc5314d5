"""Works out which files make up an implementation, and where its headers are."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import provided
from kemrig.variants.dropin.hints import MakeFiles
from kemrig.variants.dropin.provided import RUNNER_FUNCTIONS, Provided
from kemrig.variants.dropin.text import File, macros_in, read

MOST_FILES = 2000
SOURCE_SUFFIXES = (".c", ".S", ".s")
CODE_SUFFIXES = (*SOURCE_SUFFIXES, ".h", ".i", ".inc", ".macros")
_ENTRY_POINT = re.compile(r"\w*crypto_kem_\w*(keypair|enc|dec)")


def _code_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix in CODE_SUFFIXES)


def _code_under(directory: Path) -> list[Path]:
    """A subdirectory with an api.h of its own is another implementation."""
    found: list[Path] = []
    folders, seen = [directory], {directory, *directory.parents}
    for folder in folders:
        found += _code_in(folder)
        for child in sorted(folder.glob("[!.]*/")):
            if child.resolve() not in seen and not (child / "api.h").exists():
                seen.add(child.resolve())
                folders.append(child)
        if len(found) + len(folders) > MOST_FILES:
            raise BuildError(
                f"{directory} holds over {MOST_FILES} source files and directories",
                "name the directory of one implementation",
            )
    return found


def _require_complete(paths: list[Path]) -> None:
    for path in paths:
        if path.is_symlink() and not path.exists():
            raise BuildError(
                f"{path} is a link to {path.readlink()}, which is missing or leads round a loop",
                "use the directory where it came from, with --impl, or copy it with cp -rL",
            )


def _require_api(directory: Path) -> None:
    if not os.path.lexists(directory / "api.h"):
        below = sorted([*directory.glob("*/api.h"), *directory.glob("*/*/api.h")])
        raise BuildError(
            f"{directory} has no api.h",
            f"did you mean {below[0].parent}?"
            if below
            else "add one that defines CRYPTO_PUBLICKEYBYTES, CRYPTO_SECRETKEYBYTES, "
            "CRYPTO_CIPHERTEXTBYTES and CRYPTO_BYTES",
        )


class Survey:
    """Starts from the files that surely belong, and adds those that they include or call."""

    def __init__(self, directory: Path, make: MakeFiles, macros: Iterable[str]) -> None:
        _require_api(directory)
        self.directory, self.make = directory, make
        self.own = [path for path in _code_under(directory) if not self._is_excluded(path)]
        _require_complete([*self.own, directory / "Makefile", directory / "config.mk"])
        self.own = [path for path in self.own if path.is_file()]
        self._macros = {*macros, *make.macros}.union(*(macros_in(read(p)) for p in self.own))
        self._files: dict[Path, File] = {}
        self.api = self.file(directory / "api.h")
        self.is_pqclean = "PQCLEAN_" in self.api.live

        self.sources: list[File] = []
        self.reached: dict[Path, File] = {}  # the sources, and all that they include
        self.searched: dict[str, Path | Provided] = {}  # headers that are not beside their user
        self.missing: set[str] = set()
        self._spare = [self.file(path) for path in self.own if path.suffix in SOURCE_SUFFIXES]
        self._reach(self.api)
        for source in self._surely_needed():
            self._add(source)
        while wanted := next(filter(self._is_wanted, self._spare), None):
            self._add(wanted)

    def file(self, path: Path) -> File:
        if path not in self._files:
            self._macros |= macros_in(read(path))
            self._files[path] = File(path, self._macros)
        return self._files[path]

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, file.live) for file in self.reached.values())

    @property
    def exports(self) -> set[str]:
        return {name for source in self.sources for name in source.exports}

    def certainly_compiled(self) -> list[File]:
        """What is compiled whatever the processor."""
        files = list(self.sources)
        for file in files:
            for name in file.certain_includes:
                path = self._beside(file, name) or self.searched.get(name)
                if isinstance(path, Path) and self.file(path) not in files:
                    files.append(self.file(path))
        return files

    def _is_excluded(self, path: Path) -> bool:
        relative = path.relative_to(self.directory)
        parts = [relative, *relative.parents[:-1]]
        return any(part.match(pattern) for part in parts for pattern in self.make.excluded)

    def _surely_needed(self) -> list[File]:
        """All but test programs, generators, their helpers, and what its Makefile leaves out."""
        programs = [source for source in self._spare if source.exports & RUNNER_FUNCTIONS]
        helpers = {Path(name).stem for program in programs for name in program.includes}
        test_folders = {program.path.parent for program in programs} - {self.directory}
        included = {
            self._beside(file, name) for file in map(self.file, self.own) for name in file.includes
        }
        self._spare = [
            source
            for source in self._spare
            if source.path not in included or self._only_programs_include(source, programs)
        ]
        entries = [s for s in self._spare if any(map(_ENTRY_POINT.fullmatch, s.exports))]
        listed = [source for source in entries if source.path.stem in self.make.listed]

        def is_optional(source: File) -> bool:
            stem = source.path.stem
            unlisted = bool(listed) and stem not in self.make.listed
            if source in programs or source.path.parent in test_folders:
                return True
            return bool(source.exports) and (unlisted or stem in helpers)

        needed = listed or entries
        return [s for s in self._spare if s in needed or not is_optional(s)]

    def _only_programs_include(self, source: File, programs: list[File]) -> bool:
        others = (file for file in map(self.file, self.own) if file not in programs)
        return all(self._beside(f, name) != source.path for f in others for name in f.includes)

    def _is_wanted(self, source: File) -> bool:
        if source.path in self.reached:
            return False
        exports = source.exports - RUNNER_FUNCTIONS
        if exports & self.exports:
            return False
        if source.path.with_suffix(".h") in self.reached and exports == source.exports:
            return True
        return bool(exports & self.make.kernel_words) or any(
            exports & file.calls for file in self.reached.values()
        )

    def _add(self, source: File) -> None:
        self.sources.append(source)
        self._reach(source)

    def _reach(self, file: File) -> None:
        if file.path in self.reached:
            return
        self.reached[file.path] = file
        for name in file.includes:
            found = self._beside(file, name)
            if not found or name in provided.IMPOSED:
                found = self._search(name)
            if found:
                self._reach(self.file(found))
                self._offer_sources_beside(found)

    def _offer_sources_beside(self, header: Path) -> None:
        if header.is_relative_to(self.directory) or (header.parent / "api.h").exists():
            return
        for path in _code_in(header.parent):
            if path.suffix in SOURCE_SUFFIXES and path.is_file() and path not in self._files:
                if path.stem == header.stem:
                    self._spare.insert(0, self.file(path))
                else:
                    self._spare.append(self.file(path))

    def _beside(self, file: File, name: str) -> Path | None:
        return next(_existing(name, [file.path.parent, self.directory]), None)

    def _search(self, name: str) -> Path | None:
        """Its own directories, those that its Makefile names, ours, and then its neighbours."""
        if name not in self.searched and name not in self.missing:
            ours = provided.HEADERS.get(name)
            theirs = list(dict.fromkeys(path.parent for path in self.own))
            theirs += [] if self.is_pqclean or name == "hal.h" else self.make.shared
            found = None if name in provided.IMPOSED else next(_existing(name, theirs), None)
            if place := found or ours or self._nearby(name):
                self.searched[name] = place
            else:
                self.missing.add(name)
        result = self.searched.get(name)
        return result if isinstance(result, Path) else None

    def _nearby(self, name: str) -> Path | None:
        if not self.mentions(f'"{re.escape(name)}"'):  # a system header
            return None
        return next(_existing(name, [*self.make.shared, *self._neighbours]), None)

    @cached_property
    def _neighbours(self) -> list[Path]:
        """Directories of shared code, as in ../common and ../../hash."""
        parents = self.directory.parents[:2]
        folders = [f for parent in parents for f in (parent, *sorted(parent.glob("[!.]*/")))]
        return [folder for folder in folders if not os.path.lexists(folder / "api.h")]


def _existing(name: str, folders: Iterable[Path]) -> Iterator[Path]:
    paths = (Path(os.path.normpath(folder / name)) for folder in folders)
    return filter(os.path.isfile, paths)
