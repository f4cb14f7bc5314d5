"""A tree of links to the user's files, and of generated ones, under names that Make can handle."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from kemrig.core.workspace import short_digest


def _plain(name: str) -> str:
    if re.fullmatch(r"[\w.+-]+", name, re.ASCII):
        return name
    return short_digest(name)[:6] + re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)


class Mirror:
    """Files keep their relative places under src/, so that their #includes still work."""

    def __init__(self, paths: Iterable[Path], folders: Iterable[Path] = ()) -> None:
        paths = sorted(set(paths))
        parents = [*folders, *(path.parent for path in paths)]
        self._root = Path(os.path.commonpath(parents or [Path(os.sep)]))
        self.entries: dict[Path, Path | str] = {}  # the target of a link, or a file's text
        for path in paths:
            self.entries[self.place(path)] = path
            for part in (path, *path.parents[: len(path.parts) - len(self._root.parts) - 1]):
                if _plain(part.name) != part.name:
                    self.entries[self.place(part.parent) / part.name] = Path(_plain(part.name))

    def place(self, path: Path) -> Path:
        return Path("src", *map(_plain, path.relative_to(self._root).parts))

    def write(self, parent: Path, name: str, *identity: object) -> Path:
        """Under a directory named for the contents, so that no build sees them change."""
        home = parent / short_digest(name, *identity, sorted(self.entries.items())) / name
        if home.is_dir():
            return home
        home.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=home.parent))
        for place, content in self.entries.items():
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                (draft / place).symlink_to(content)
            else:
                (draft / place).write_bytes(content.encode(errors="surrogateescape"))
        try:
            draft.rename(home)
        except OSError:  # another kemrig was first
            shutil.rmtree(draft)
        return home
