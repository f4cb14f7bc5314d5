"""Opens the selected platforms, and settles what runs on each."""

import contextlib
import itertools
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from kemrig import platforms
from kemrig.building import compilers
from kemrig.core import process
from kemrig.core.errors import BuildError, KemrigError, TargetError, UsageError, wholly_skipped
from kemrig.core.values import DEFAULT_TIMEOUT, Variant
from kemrig.core.workspace import Workspace
from kemrig.plan.assemblers import with_gcc_where_needed
from kemrig.plan.cells import Cell, Skip, obstacle, platform_failure
from kemrig.plan.given import require_buildable, require_readable
from kemrig.plan.selection import (
    Selection,
    selected_builds,
    selected_compilers,
    selected_configs,
    selected_entries,
)
from kemrig.plan.shards import Shard
from kemrig.platforms.base import Platform
from kemrig.platforms.ssh.board import BuildingBoard
from kemrig.runs.store import Gap
from kemrig.variants.catalog import Catalog
from kemrig.variants.dropin.layouts.mupq_checkout import checkout_at, checkout_holding
from kemrig.variants.finding import Entry

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What is found out later, by building and running, is kept by whoever finds it."""

    selection: Selection
    catalogs: Mapping[Workspace, Catalog]
    cells: tuple[Cell, ...]
    skips: tuple[Skip, ...]
    errors: tuple[KemrigError, ...]  # each costs only its own cells
    failed: tuple[Gap, ...]  # what those errors cost
    unreached: tuple[str, ...]  # the platforms that did not open
    elsewhere: tuple[Cell, ...] = ()  # the cells of the other shards

    def narrowed(self, shard: Shard) -> "Plan":
        cells = shard.of(self.cells)
        if self.cells and not cells:
            raise shard.empty()
        others = tuple(cell for cell in self.cells if cell not in cells)
        return replace(self, cells=tuple(cells), elsewhere=others)

    @property
    def named(self) -> set[str]:
        """The schemes, variants, --impl's and platforms that were asked for by name."""
        selection = self.selection
        schemes = () if selection.exclude else selection.schemes
        impls = [str(entry) for catalog in self.catalogs.values() for entry in catalog.given]
        return {*schemes, *selection.variants, *impls, *selection.platforms, *selection.hosts}

    def wholly_dropped(self, dropped: Sequence[Cell]) -> list[KemrigError]:
        """What was asked for by name, and was too large wherever it was planned."""
        kept = [cell for cell in self.cells + self.elsewhere if cell not in dropped]
        lost = _names(dropped) - _names(kept)
        return _unmet(self.named & lost, "try -o size, or -p emu-m4")


@contextlib.contextmanager
def planned(
    workspace: Workspace,
    selection: Selection,
    timing: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> Iterator[Plan]:
    """The plan, with its platforms open. Every misspelling is found before any is contacted.
    Planning may have to build, and then waits up to `timeout` for another kemrig."""
    catalog = selection.catalog(workspace)
    entries = {catalog: selected_entries(catalog, selection)}
    with planned_for(workspace, selection, entries, timing, timeout) as plan:
        yield plan


@contextlib.contextmanager
def planned_for(
    workspace: Workspace,
    selection: Selection,
    entries: Mapping[Catalog, list[Entry]],
    timing: bool,
    timeout: float,
) -> Iterator[Plan]:
    """As `planned`, for variants that the caller chose. One catalog must be the workspace's."""
    catalogs = {catalog.workspace: catalog for catalog in entries}
    schemes = list(dict.fromkeys(entry.scheme for found in entries.values() for entry in found))
    builds = selected_builds(selection)
    chosen = _choose_platforms(workspace, selection, itertools.chain(*entries.values()))
    # No platform is open yet, so --matrix stands for the compilers of this machine.
    names = {n for each in chosen for n in selected_compilers(each, selection, compilers.THIS_ARCH)}
    for catalog in entries:
        catalog.read_with(sorted(names))
    require_readable(entries)

    with contextlib.ExitStack() as stack:
        for platform in chosen:
            stack.callback(platform.close)
        refusals = dict(process.parallel(_try_to_open, chosen, workers=len(chosen)))
        errors: list[KemrigError] = []
        failed: list[Gap] = []
        for platform in chosen:
            if refusal := refusals[platform]:
                errors.append(refusal)
                failed += [platform_failure(platform, scheme, refusal) for scheme in schemes]
        variants, broken = _describe(entries)
        for entry, error in broken:
            errors.append(error)
            failed.append(
                Gap(scheme=entry.scheme, variant=entry.name, status="failed", reason=error.cause)
            )

        cells, skips, unreached = [], [], []
        for platform in chosen:
            if refusals[platform]:
                unreached.append(platform.name)
                continue
            configs = selected_configs(platform, selection, builds)
            for variant in variants:
                if reason := obstacle(variant, platform, timing):
                    skips.append(Skip(variant, platform.name, reason))
                else:
                    cells += [Cell(variant, platform, config) for config in configs]
        if not selection.compilers and not selection.matrix:
            cells = with_gcc_where_needed(cells, timeout)
        require_buildable(cells, catalogs[workspace].given, timeout)
        plan = Plan(
            selection,
            catalogs,
            cells=tuple(cells),
            skips=tuple(skips),
            errors=tuple(errors),
            failed=tuple(failed),
            unreached=tuple(unreached),
        )
        yield _insisting_on_named(plan, schemes)


def _choose_platforms(
    workspace: Workspace, selection: Selection, entries: Iterable[Entry]
) -> list[Platform]:
    chosen = platforms.choose(
        workspace,
        list(selection.platforms),
        list(selection.hosts),
        selection.build_on_board,
        selection.uart,
        _pqm4s_board(workspace, entries),
    )
    for platform, name in itertools.product(chosen, selection.compilers):
        if not isinstance(platform, BuildingBoard):
            compilers.require_known(name)
    return chosen


def _pqm4s_board(workspace: Workspace, entries: Iterable[Entry]) -> str | None:
    """That of the checkout which is the workspace, or else of those that hold the code, if they
    agree. Every variant is then timed on it, so that the terms are equal."""
    if own := checkout_at(workspace.root):
        return own.measured_on
    checkouts = {checkout_holding(entry.path) for entry in entries}
    boards = {checkout.measured_on for checkout in checkouts if checkout} - {None}
    return boards.pop() if len(boards) == 1 else None


def _try_to_open(platform: Platform) -> TargetError | None:
    if platform.is_board:
        log.info("connecting to %s", platform.name)
    try:
        platform.open()
    except TargetError as error:
        return error
    return None


def _describe(
    entries: Mapping[Catalog, list[Entry]],
) -> tuple[list[Variant], list[tuple[Entry, BuildError]]]:
    """The variants that Make can read, and the rest."""
    variants, broken = [], []
    for catalog, found in entries.items():
        for entry in found:
            try:
                variants.append(catalog.describe(entry))
            except BuildError as error:
                broken.append((entry, error))
    return variants, broken


def _insisting_on_named(plan: Plan, schemes_with_variants: list[str]) -> Plan:
    """A skip is no pass: what was asked for by name has to run somewhere."""
    hint = "choose another platform with -p; `kemrig doctor` lists them"
    if not plan.cells and not plan.errors:
        raise UsageError("\n".join(["nothing selected can run:", *map(str, plan.skips)]), hint)
    skipped = {name for skip in plan.skips for name in _names_of(skip.variant, skip.platform)}
    unmet = _unmet(plan.named & (skipped - _names(plan.cells)), hint)
    if not plan.selection.exclude:
        unmet += _unmet(
            set(plan.selection.schemes) - set(schemes_with_variants),
            "no --variant names one of its own; `kemrig list` shows them",
        )
    return replace(plan, errors=(*plan.errors, *unmet))


def _unmet(names: set[str], hint: str) -> list[KemrigError]:
    return [wholly_skipped(f"'{name}'", hint) for name in sorted(names)]


def _names(cells: Iterable[Cell]) -> set[str]:
    return {name for cell in cells for name in _names_of(cell.variant, cell.platform.name)}


def _names_of(variant: Variant, platform: str) -> set[str]:
    """Each name under which a user can ask for this variant on this platform."""
    return {variant.scheme, variant.name, str(variant), platform}
