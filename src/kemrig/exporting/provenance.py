"""Which commits an export came from."""

from kemrig.core import git
from kemrig.core.workspace import TREE, Workspace


def kemrig_commit() -> str:
    return _described(git.state_of_tree(TREE))


def workspace_commit(workspace: Workspace) -> str:
    return _described(git.state_of(workspace.root))


def _described(source: git.GitState) -> str:
    if not source.commit:
        return "an unknown commit"
    if source.dirty:
        return f"commit `{source.commit}`, with uncommitted changes"
    return f"commit `{source.commit}`"
