"""Which commits an export came from."""

from kemrig.core.workspace import TREE, Workspace
from kemrig.measuring.journal import source_of
from kemrig.runs.store import Source


def kemrig_commit() -> str:
    if (TREE / ".git").exists():
        return _described(source_of(Workspace(TREE)))
    stamp = TREE / "commit.json"  # from hatch_build.py
    if stamp.exists():
        return _described(Source.model_validate_json(stamp.read_bytes()))
    return _described(Source())


def workspace_commit(workspace: Workspace) -> str:
    return _described(source_of(workspace))


def _described(source: Source) -> str:
    if not source.commit:
        return "an unknown commit"
    if source.dirty:
        return f"commit `{source.commit}`, with uncommitted changes"
    return f"commit `{source.commit}`"
