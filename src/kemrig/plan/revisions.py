"""A workspace as it was at a Git revision, and the variants to compare between two of those."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kemrig.core import git
from kemrig.core.checkouts import Repository
from kemrig.core.errors import UsageError, require_known
from kemrig.core.workspace import TREE, Workspace, point, short_digest
from kemrig.plan.selection import Selection
from kemrig.variants.catalog import Catalog
from kemrig.variants.finding import Entry

# What measures, as opposed to what is measured. It always comes from the kemrig that is running:
# only that runner is sure to speak its protocol, and a change to the runner is no regression.
_HARNESS = ("common/runner", "common/hal", "mk/runner.mk", "mk/target-*.mk")


@dataclass(frozen=True)
class Side:
    """One of the two things that are compared."""

    name: str  # as the user would say it
    state: git.GitState
    catalog: Catalog

    @property
    def workspace(self) -> Workspace:
        return self.catalog.workspace


def working_tree(here: Workspace, selection: Selection) -> Side:
    workspace = here if here.root == here.tree else _workspace_at(here.root, here)
    catalog = selection.catalog(workspace)
    return Side("the working tree", git.state_of(here.root), catalog)


def revision(name: str, repository: Repository, here: Workspace, selection: Selection) -> Side:
    state = repository.find(name)
    if not state or not state.commit:
        raise UsageError(
            f"'{name}' is neither a stored run nor a revision of {repository.top}",
            "check its spelling; in a shallow clone, fetch it first",
        )
    copy = repository.unpacked(state.commit, _store(here))
    workspace = _workspace_at(copy / here.root.relative_to(repository.top), here)
    impls = [_impl_in(copy, impl, repository, name) for impl in selection.impls]
    return Side(name, state, replace(selection, impls=impls).catalog(workspace))


def _store(here: Workspace) -> Path:
    """Hidden, or a drop-in that holds the build directory would find its own past in there."""
    return here.build / ".revisions"


def _workspace_at(root: Path, here: Workspace) -> Workspace:
    """It shares the user's boards and build directory."""
    if (root / "mk/variant.mk").is_file() and (root / "families").is_dir():
        tree = _under_our_harness(root, _store(here))
        workspace = Workspace(tree, tree)
    else:
        workspace = Workspace(root, here.tree)
    workspace.build, workspace.hosts = here.build, here.hosts
    return workspace


def _under_our_harness(checkout: Path, store: Path) -> Path:
    """A C tree of links: to a checkout of kemrig, except for the harness."""
    links: dict[Path, Path] = {}
    for tree, patterns in (
        (checkout, ("crypto_*", "families", "common/*", "mk/*")),
        (TREE, _HARNESS),
    ):
        for pattern in patterns:
            links |= {path.relative_to(tree): path for path in tree.glob(pattern)}
    if (checkout / "common/aes.c").is_file():
        links |= _for_a_flat_common(checkout)
    home = store / f"tree-{short_digest(sorted(links.items()))}"
    for name, target in links.items():
        point(home / name, target)
    return home


def _for_a_flat_common(checkout: Path) -> dict[Path, Path]:
    """In 0.1.0, common/ has no folders by topic, and lacks headers that the runner includes."""
    links = {Path("common/aes/aes.c"): checkout / "common/aes.c"}
    for pattern in ("common/contexts.h", "common/kem/wipe*.h"):
        for header in TREE.glob(pattern):
            if not (checkout / "common" / header.name).exists():
                links[Path("common", header.name)] = header
    return links | {Path("common/compiler.h"): TREE / "common/compiler.h"}


def _impl_in(copy: Path, impl: str, repository: Repository, name: str) -> str:
    scheme, _, typed = impl.partition("=")
    if not scheme or not typed:
        return impl  # for the catalog to refuse
    path = Path(os.path.abspath(os.path.expanduser(typed)))  # noqa: PTH100, PTH111
    if not path.is_relative_to(repository.top):
        path = Path(os.path.realpath(path))
    if not path.is_relative_to(repository.top):
        raise UsageError(
            f"--impl {impl} is outside {repository.top}, so {name} holds no version of it",
            "run `kemrig compare` in the repository that holds it",
        )
    there = copy / path.relative_to(repository.top)
    if not there.exists():
        raise UsageError(
            f"--impl {impl} is not in {name}",
            "name a revision that has it; for a file that Git does not track, compare stored runs",
        )
    return f"{scheme}={there}"


def compared_entries(sides: Sequence[Side], selection: Selection) -> dict[Catalog, list[Entry]]:
    """A name need only be known to one side. Unless --variant says otherwise, these are the
    variants of --impl, or else the workspace's own: no other can differ between revisions."""
    catalogs = [side.catalog for side in sides]
    found = [(catalog, entry) for catalog in catalogs for entry in catalog.entries]
    require_known("scheme", selection.schemes, {entry.scheme for _, entry in found})
    if selection.schemes:
        found = [(c, e) for c, e in found if (e.scheme in selection.schemes) != selection.exclude]
    require_known("variant", selection.variants, {entry.name for _, entry in found})
    if selection.variants:
        found = [(catalog, entry) for catalog, entry in found if entry.name in selection.variants]

    given = [entry for catalog, entry in found if entry in catalog.given]
    own = [entry for catalog, entry in found if entry.root == catalog.workspace.root]
    chosen = given or own
    if selection.variants and selection.schemes and not selection.exclude:
        chosen = [entry for _, entry in found]
    if not chosen:
        raise UsageError(
            "none of the selected variants is this workspace's own, so no revision can change one",
            "run it where crypto_kem/ or crypto_sign/ lies, or name your code with --impl",
        )
    lacking = sorted(set(selection.schemes) - {entry.scheme for entry in chosen})
    if lacking and not selection.exclude:
        raise UsageError(
            f"no selected variant of {lacking[0]} is this workspace's own",
            f"drop --scheme {lacking[0]}, or name one with --variant or --impl",
        )
    names = {str(entry) for entry in chosen}
    return {catalog: [e for e in catalog.entries if str(e) in names] for catalog in catalogs}
