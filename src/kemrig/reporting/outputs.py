"""Every file that a command writes for its user: whole or not at all, and never over a run.

Call `check` before the long work, so that a wrong name costs nothing, and `write` after it.
"""

import os
import re
import stat
from collections.abc import Sequence
from pathlib import Path

from kemrig.core.errors import KemrigError, UsageError
from kemrig.core.workspace import write_atomically
from kemrig.reporting import cited
from kemrig.runs import store

_RUN_SUFFIXES = (".json", ".partial")
_ENDS = 1 << 20  # bytes read from each end of a file, to tell what it holds
_RUN_MARK = re.compile(rf'"format"\s*:\s*"{store.FORMAT}"')


def check(path: Path, inputs: Sequence[Path] = ()) -> None:
    """An earlier output may be replaced. A run, a cited file or an input may not, by any name."""
    target = Path(os.path.realpath(path))
    hint = "choose another name"
    if path.is_dir():
        raise UsageError(f"{path} is a directory", "name a file in it")
    if target.is_symlink():
        raise UsageError(f"{path} is a loop of links", hint)
    if path.is_file():
        is_input = any(other.exists() and other.samefile(path) for other in inputs)
        if is_input or _holds_figures(path):
            raise UsageError(f"{path} holds a run or cited figures, and is never overwritten", hint)
    if _is_stream(path):
        return
    if any(name.suffix.lower() in _RUN_SUFFIXES for name in (path, target)):
        raise UsageError(f"{path} is named like a run, and runs are never overwritten", hint)
    if path.exists() and not os.access(path, os.W_OK):
        raise UsageError(f"{path} is read-only", hint)
    check_directory(target.parent)


def check_directory(directory: Path) -> None:
    """It need not exist yet."""
    places = (directory, *directory.absolute().parents)
    nearest = next(place for place in places if os.path.lexists(place))
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is a file, not a directory", "name a directory")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UsageError(f"cannot write in {nearest}", "name a directory that you can write to")


def write(path: Path, content: bytes, inputs: Sequence[Path] = ()) -> None:
    """Through a link, its target is replaced. A replaced file keeps its permissions."""
    check(path, inputs)
    try:
        if (descriptor := _own_descriptor(path)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif _is_stream(path):
            path.write_bytes(content)
        elif path.exists():
            mode = stat.S_IMODE(path.stat().st_mode)
            write_atomically(path.resolve(), content, mode)
            path.chmod(mode)  # whatever the umask took away
        else:
            write_atomically(path.resolve(), content)
    except OSError as error:
        raise KemrigError(
            f"cannot write {path}: {error.strerror}",
            "check the disk and the permissions, or choose another name",
        ) from None


def _holds_figures(path: Path) -> bool:
    """A run that was reformatted may have its keys in any order, so both ends are read."""
    with path.open("rb") as stream:
        start = stream.read(_ENDS).decode("utf-8-sig", errors="replace")
        stream.seek(max(0, path.stat().st_size - _ENDS))
        end = stream.read().decode(errors="replace")
    if start.lstrip().startswith("{"):
        return bool(_RUN_MARK.search(start + end)) or path.stat().st_size > 2 * _ENDS
    return cited.is_cited_file(start)


def _is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor, which is written to and never replaced."""
    return _own_descriptor(path) is not None or (path.exists() and not path.is_file())


def _own_descriptor(path: Path) -> int | None:
    """Opening /dev/stdout anew would truncate a file that the shell is appending to."""
    name = str(path.absolute())
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", name):
        return int(numbered[1])
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)
