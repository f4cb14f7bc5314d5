"""Where things are: the built-in C tree, the user's directory, and the build tree joining them.

Make cannot handle spaces in paths, and an installed package is read-only. So Make runs in the
build tree, a directory of links with plain names, and sees only relative paths.
"""

import contextlib
import hashlib
import os
import re
import uuid
from functools import cached_property
from pathlib import Path

from kemrig.core.errors import UsageError

_PACKAGE = Path(__file__).resolve().parents[1]
TREE = _PACKAGE / "tree" if (_PACKAGE / "tree").is_dir() else _PACKAGE.parents[1]

_BUILD_FOLDERS = ("images", "locks", "make", "profiles", ".revisions", "surveys", "tree", "tree-*")


def plain_name(name: str) -> str:
    """A spelling that is safe in Make, a shell and a file name."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def short_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def write_atomically(path: Path, content: bytes, mode: int = 0o666, replace: bool = True) -> None:
    """Readers see the old file or the new. Without `replace`, an old one is a FileExistsError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(content)
            os.fsync(stream.fileno())
        (os.replace if replace else os.link)(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def point(link: Path, target: Path) -> None:
    """Make `link` a symbolic link to `target`, even while another kemrig does the same."""
    if link.is_symlink() and link.readlink() == target:
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    draft = link.with_name(f".{uuid.uuid4().hex}.tmp")
    draft.symlink_to(target)
    draft.replace(link)


def _hide_from_git(build: Path) -> None:
    """Where the user keeps files of their own in it, only kemrig's folders are hidden."""
    build.mkdir(parents=True, exist_ok=True)
    ours = {path for pattern in _BUILD_FOLDERS for path in build.glob(pattern)}
    patterns = ["*"]
    if set(build.iterdir()) - ours:
        patterns = [f"/{name}" for name in (".gitignore", *_BUILD_FOLDERS)]
    with contextlib.suppress(FileExistsError), (build / ".gitignore").open("x") as file:
        file.writelines(f"{pattern}\n" for pattern in patterns)


class Workspace:
    """A user's directory, and the C tree that its variants are built with."""

    def __init__(self, root: Path | None = None, tree: Path = TREE) -> None:
        self.root = (root or Path.cwd()).resolve()
        self.tree = tree.resolve()
        self.hosts = self.root / "hosts"
        self.results = self.root / "results"
        self.build = Path(os.environ.get("KEMRIG_BUILD_DIR") or self.root / "build").absolute()

    @cached_property
    def build_tree(self) -> Path:
        """Each C tree has its own, so that several can build side by side."""
        build_tree = self.build / "tree"
        if self.tree != TREE:
            build_tree = self.build / f"tree-{short_digest(self.tree)}"
        try:
            _hide_from_git(self.build)
            schemes = [path.name for path in self.tree.glob("crypto_*")]  # one for each primitive
            for name in ("common", "families", "mk", *schemes):
                point(build_tree / name, self.tree / name)
        except OSError as error:
            raise UsageError(
                f"cannot build in {self.build}: {error.strerror}",
                "work in a directory that you can write to, or set KEMRIG_BUILD_DIR",
            ) from None
        return build_tree
