"""Puts into a package what `kemrig export` quotes: the licence, and the commit that was packed."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STAMP = "commit.json"  # kemrig.core.git reads it


def stamp_of(root: Path) -> str:
    """From Git, or else as the source distribution carries it. {} means unknown."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=root, text=True, timeout=60).strip()

    if not (root / ".git").exists():  # a repository further up is someone else's
        return (root / STAMP).read_text() if (root / STAMP).exists() else "{}"
    try:
        changes = git("status", "--porcelain", "--", ".", ":!results", ":!build")
        return json.dumps({"commit": git("rev-parse", "HEAD"), "dirty": bool(changes)})
    except (OSError, subprocess.SubprocessError):
        return "{}"


class StampHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # the checkout speaks for itself
            return
        root = Path(self.root)
        self._scratch = tempfile.TemporaryDirectory()
        stamp = Path(self._scratch.name) / STAMP
        stamp.write_text(stamp_of(root))
        if self.target_name == "sdist":
            build_data["force_include"][str(stamp)] = STAMP
        else:
            for path in (stamp, root / "LICENSE"):
                build_data["force_include"][str(path)] = f"kemrig/tree/{path.name}"
