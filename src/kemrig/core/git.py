"""Which revision a directory holds."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kemrig.core import process
from kemrig.core.errors import UsageError


@dataclass(frozen=True)
class GitState:
    """All None outside a repository."""

    commit: str | None = None
    commit_date: datetime | None = None
    dirty: bool | None = None


def state_of(directory: Path) -> GitState:
    """What kemrig itself writes there does not make it dirty."""
    head = _git(directory, "log", "-1", "--no-show-signature", "--format=%H %cI")
    if not head:
        return GitState()
    commit, date = head.split()
    changes = _git(directory, "status", "--porcelain", "--", ".", ":!results", ":!build")
    return GitState(commit, datetime.fromisoformat(date), dirty=bool(changes))


def state_of_tree(tree: Path) -> GitState:
    """Of kemrig's C tree. An installed one may lie in a repository that is not its own."""
    if (tree / ".git").exists():
        return state_of(tree)
    stamp = tree / "commit.json"  # from hatch_build.py
    if not stamp.exists():
        return GitState()
    stamped = json.loads(stamp.read_bytes())
    return GitState(stamped.get("commit"), dirty=stamped.get("dirty"))


def _git(directory: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        done = process.run(command, timeout=60, cwd=directory)
    except UsageError:  # Git is not installed
        return ""
    return "" if done.status else done.text.strip()
