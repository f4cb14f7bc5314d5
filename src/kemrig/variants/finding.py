"""Finds implementations. A directory's existence is all that declares one."""

import errno
import itertools
import logging
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from kemrig import primitives
from kemrig.core.errors import UsageError
from kemrig.core.workspace import Workspace
from kemrig.primitives.primitive import Primitive
from kemrig.variants.dropin import recognition
from kemrig.variants.dropin.layouts.mupq_checkout import FETCH_SUBMODULES, Checkout, checkout_at
from kemrig.variants.order import reading_order

log = logging.getLogger(__name__)

_LIBRARY_VERSION = re.compile(r"(?<=\.so)(\.\d+)+$")


@dataclass(frozen=True)
class Entry:
    """A variant that has been found, but not yet described."""

    scheme: str
    name: str
    directory: Path
    root: Path  # the C tree or the workspace that holds it; for --impl, the directory itself
    primitive: Primitive = primitives.DEFAULT
    file: Path | None = None  # in the directory, when --impl names a single file

    @property
    def path(self) -> Path:
        return self.file or self.directory

    @property
    def has_our_makefile(self) -> bool:
        makefile = self.path / "Makefile"
        return makefile.is_file() and b"mk/variant.mk" in makefile.read_bytes()

    def sibling_in(self, tree: Path, name: str) -> "Entry":
        """That tree's variant of this name, for the same scheme. It need not exist."""
        directory = tree / self.primitive.directory / self.scheme / name
        return replace(self, name=name, directory=directory, root=tree, file=None)

    def is_in(self, tree: Path) -> bool:
        return self.path == self.sibling_in(tree, self.name).directory

    def __str__(self) -> str:
        return f"{self.scheme}/{self.name}"


class Found(NamedTuple):
    entries: list[Entry]  # all, in reading order
    checked_out: list[Entry]  # the workspace's, if it is a checkout of pqm4 or pqax
    given: list[Entry]  # by --impl


_ByName = dict[tuple[str, str], Entry]  # by scheme and name


def _subdirectories(directory: Path) -> list[Path]:
    return sorted(path for path in directory.glob("[!.]*") if path.is_dir())


def _given_entry(impl: str) -> Entry:
    scheme, _, path = impl.partition("=")
    if not scheme or not path:
        raise UsageError(f"--impl {impl} is not SCHEME=PATH", "write --impl sntrup761=../my-code")
    hint = "name a directory, a C file or a library"
    try:
        real = Path(os.path.realpath(os.path.expanduser(path), strict=True))  # noqa: PTH111
    except OSError as error:
        causes = {errno.ELOOP: "its links form a loop", errno.ENOENT: "no such file or directory"}
        cause = causes.get(error.errno or 0, error.strerror)
        raise UsageError(f"--impl {impl}: {cause}", hint) from None
    if real.is_dir():
        return Entry(scheme, real.name, real, root=real)
    if not real.is_file():
        raise UsageError(f"--impl {impl}: it is neither a directory nor a regular file", hint)
    name = _LIBRARY_VERSION.sub("", Path(path).name)  # as typed, for a link may have another name
    return Entry(scheme, Path(name).stem, real.parent, root=real.parent, file=real)


def _entries_in(home: Path, root: Path) -> list[Entry]:
    return [
        Entry(scheme.name, directory.name, directory, root, primitive)
        for primitive in primitives.PRIMITIVES.values()
        for scheme in _subdirectories(home / primitive.directory)
        for directory in _subdirectories(scheme)
    ]


def _add(found: _ByName, entry: Entry, prefixes: Iterable[str]) -> Entry:
    """Under its own name, with as many of the prefixes as it takes to hide no other."""
    for known in found.values():
        if known.scheme == entry.scheme and known.path == entry.path:
            return known
    for prefix in prefixes:
        if (entry.scheme, entry.name) not in found:
            break
        entry = replace(entry, name=f"{prefix}-{entry.name}")
    found[entry.scheme, entry.name] = entry
    return entry


def _add_checkout(found: _ByName, checkout: Checkout) -> list[Entry]:
    if submodule := checkout.missing_submodule:
        log.warning(
            "the submodule %s is not checked out in %s, so its implementations are missing: %s",
            *(submodule, checkout.root, FETCH_SUBMODULES),
        )
    return [
        _add(found, entry, itertools.repeat(project))
        for project, home in checkout.homes.items()
        for entry in _entries_in(home, checkout.root)
    ]


def find_all(workspace: Workspace, impls: Iterable[str]) -> Found:
    """The built-in variants, then the workspace's, then --impl's.

    A workspace's variant replaces a built-in one of the same name. Another project's does not:
    its `ref` must not hide ours. So one from a pqm4 checkout or from --impl gets a prefix.
    """
    found = {(e.scheme, e.name): e for e in _entries_in(workspace.tree, workspace.tree)}
    checked_out = []
    if checkout := checkout_at(workspace.root):
        checked_out = _add_checkout(found, checkout)
    else:
        found |= {(e.scheme, e.name): e for e in _entries_in(workspace.root, workspace.root)}
    primitive_of = {entry.scheme: entry.primitive for entry in found.values()}
    given = []
    for entry in map(_given_entry, impls):
        if entry.scheme not in primitive_of:
            primitive_of[entry.scheme] = recognition.primitive_of(entry.path, entry.scheme)
        typed = replace(entry, primitive=primitive_of[entry.scheme])
        given.append(_add(found, typed, (parent.name for parent in entry.path.parents)))
    entries = sorted(found.values(), key=lambda e: reading_order(e.scheme, e.name))
    return Found(entries, checked_out, given)
