"""From what the user selected to the cells to run, and the reasons for those left out."""

import contextlib
import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kemrig import platforms
from kemrig.building import compilers
from kemrig.core import process
from kemrig.core.errors import BuildError, KemrigError, TargetError, UsageError, unknown_name
from kemrig.core.values import Config, Variant
from kemrig.core.workspace import Workspace
from kemrig.platforms.base import Platform
from kemrig.platforms.ssh.board import BuildingBoard
from kemrig.runs.store import Gap, Toolchain
from kemrig.variants.catalog import Catalog, Entry

log = logging.getLogger(__name__)

LEVELS = ("O0", "O1", "O2", "O3", "Os", "Oz")
OPT_NAMES = {"speed": "O3", "size": "Os", "debug": "O0"} | {name: name for name in LEVELS}
MATRIX_LEVELS = ("O0", "O2", "O3", "Os")


@dataclass(frozen=True)
class Selection:
    schemes: Sequence[str] = ()
    exclude: bool = False
    variants: Sequence[str] = ()
    impls: Sequence[str] = ()
    platforms: Sequence[str] = ()
    hosts: Sequence[str] = ()
    compilers: Sequence[str] = ()
    opts: Sequence[str] = ()
    lto: bool = False
    cflags: str = ""
    build_on_board: bool = False
    uart: str = ""
    matrix: bool = False
    featured: bool = False  # no scheme means those of the main table, not all


@dataclass(frozen=True)
class Cell:
    """One variant, built one way, on one platform."""

    variant: Variant
    platform: Platform
    config: Config

    def __str__(self) -> str:
        return f"{self.variant} on {self.platform.name} with {self.config}"

    @property
    def toolchain(self) -> Toolchain:
        config, compiler = self.config, self.config.compiler
        return Toolchain(
            name=compiler.name,
            version=compiler.version,
            opt=config.opt,
            lto=config.lto,
            flags=config.flags,
        )

    def failure(self, reason: str) -> Gap:
        return Gap(
            scheme=self.variant.scheme,
            variant=self.variant.name,
            platform=self.platform.name,
            compiler=str(self.toolchain),
            status="failed",
            reason=reason,
        )


@dataclass(frozen=True)
class Skip:
    entry: Entry
    platform: str
    reason: str
    too_large_with: Toolchain | None = None  # otherwise it cannot run there however it is built

    def __str__(self) -> str:
        return f"{self.entry} on {self.platform}: {self.reason}"

    @property
    def gap(self) -> Gap:
        return Gap(
            scheme=self.entry.scheme,
            variant=self.entry.name,
            platform=self.platform,
            compiler=str(self.too_large_with) if self.too_large_with else None,
            status="too large" if self.too_large_with else "skipped",
            reason=self.reason,
        )


@dataclass
class Plan:
    workspace: Workspace
    catalog: Catalog
    selection: Selection
    cells: list[Cell] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    dropped: list[Cell] = field(default_factory=list)  # those cells that were skipped after all
    errors: list[KemrigError] = field(default_factory=list)  # each costs only its own cells
    failed: list[Gap] = field(default_factory=list)  # what the errors of planning cost
    unreached: list[str] = field(default_factory=list)  # the platforms that did not open

    def too_large(self, cell: Cell, reason: str) -> Skip:
        """The skip for a cell, or for one of its operations, that turns out not to fit."""
        entry = self.catalog.find(cell.variant.scheme, cell.variant.name)
        return Skip(entry, cell.platform.name, f"with {cell.config}, {reason}", cell.toolchain)

    def drop(self, cell: Cell, reason: str) -> None:
        """Skips a whole cell."""
        self.skips.append(self.too_large(cell, reason))
        self.dropped.append(cell)

    @property
    def named(self) -> set[str]:
        """The schemes, variants, --impl's and platforms that were asked for by name."""
        selection = self.selection
        schemes = () if selection.exclude else selection.schemes
        impls = map(str, self.catalog.given)
        return {*schemes, *selection.variants, *impls, *selection.platforms, *selection.hosts}

    def wholly_dropped(self, also: Sequence[Cell] = ()) -> list[KemrigError]:
        """What was asked for by name, and has been dropped wherever it was planned."""
        dropped = [*self.dropped, *also]
        kept = [cell for cell in self.cells if cell not in dropped]
        lost = _names(dropped) - _names(kept)
        return _wholly_skipped(self.named & lost, "try -o size, or -p emu-m4")

    def arguments(self, cell: Cell) -> list[str]:
        """What selects exactly this cell."""
        variant, config = cell.variant, cell.config
        impls = [word for impl in self.selection.impls for word in ("--impl", impl)]
        words = [variant.scheme, *impls, "--variant", variant.name, *cell.platform.selector]
        words += ["--cc", config.compiler.name, "-o", config.opt, *["--lto"] * config.lto]
        return words + [f"--cflags={config.cflags}"] * bool(config.cflags)


def platform_failure(platform: Platform, scheme: str, error: KemrigError) -> Gap:
    """It names no variant, since none is at fault."""
    return Gap(scheme=scheme, platform=platform.name, status="failed", reason=error.cause)


def _names(cells: list[Cell]) -> set[str]:
    return {name for cell in cells for name in _names_of(cell.variant, cell.platform.name)}


def _names_of(variant: Variant | Entry, platform: str) -> set[str]:
    """Each name under which a user can ask for this variant on this platform."""
    return {variant.scheme, variant.name, str(variant), platform}


def _wholly_skipped(names: set[str], hint: str) -> list[KemrigError]:
    return [
        KemrigError(f"'{name}' was asked for, but wholly skipped", hint) for name in sorted(names)
    ]


@contextlib.contextmanager
def planned(workspace: Workspace, selection: Selection, timing: bool = False) -> Iterator[Plan]:
    """The plan, with its platforms open. Every misspelling is found before any is contacted."""
    catalog = Catalog(workspace, selection.impls)
    plan = Plan(workspace, catalog, selection)
    entries = _entries(catalog, selection)
    builds = _builds(selection)
    chosen = platforms.choose(
        workspace,
        list(selection.platforms),
        list(selection.hosts),
        selection.build_on_board,
        selection.uart,
    )
    for platform, name in itertools.product(chosen, selection.compilers):
        if not isinstance(platform, BuildingBoard):
            compilers.require_known(name)

    with contextlib.ExitStack() as stack:
        for platform in chosen:
            stack.callback(platform.close)
        failures = dict(process.parallel(_try_to_open, chosen, workers=len(chosen)))
        for platform in chosen:
            if failure := failures[platform]:
                plan.unreached.append(platform.name)
                plan.errors.append(failure)
                schemes = dict.fromkeys(entry.scheme for entry in entries)
                plan.failed += [platform_failure(platform, name, failure) for name in schemes]
        described = dict(_describe(plan, entries))
        for platform in (platform for platform in chosen if not failures[platform]):
            configs = _configs(platform, selection, builds)
            for entry, variant in described.items():
                if reason := obstacle(variant, platform, timing):
                    plan.skips.append(Skip(entry, platform.name, reason))
                else:
                    plan.cells += [Cell(variant, platform, config) for config in configs]
        _insist_on_named(plan, entries)
        yield plan


def _entries(catalog: Catalog, selection: Selection) -> list[Entry]:
    for name in selection.schemes:
        if name not in catalog.schemes:
            raise unknown_name("scheme", name, catalog.schemes)
    if selection.exclude:
        schemes = [name for name in catalog.schemes if name not in selection.schemes]
    else:
        schemes = list(dict.fromkeys(selection.schemes or (e.scheme for e in catalog.given)))
    if not schemes and not selection.exclude:
        schemes = catalog.schemes
        if selection.featured:
            featured = catalog.featured_schemes()[::-1]
            offered = {entry.name for entry in catalog.entries if entry.scheme in featured}
            schemes = featured if offered >= set(selection.variants) else schemes

    entries = [entry for scheme in schemes for entry in catalog.entries if entry.scheme == scheme]
    if not entries:
        raise UsageError("the selection leaves no scheme", "`kemrig list` shows them all")
    for name in selection.variants:
        if all(entry.name != name for entry in entries):
            raise unknown_name("variant", name, (entry.name for entry in entries))
    return [entry for entry in entries if entry.name in (selection.variants or [entry.name])]


def _builds(selection: Selection) -> list[tuple[str, bool]]:
    """Each optimisation level, and whether to use LTO."""
    spellings = {name.lower(): level for name, level in OPT_NAMES.items()}
    for name in selection.opts:
        if name.lower() not in spellings:
            raise unknown_name("optimisation level", name, OPT_NAMES)
    if re.search(r"[^\w\s=+,./:@-]", selection.cflags):
        raise UsageError(
            "--cflags takes plain words", "use only letters, digits and = + , . / : @ - _"
        )
    levels = [spellings[name.lower()] for name in selection.opts]
    levels = levels or list(MATRIX_LEVELS if selection.matrix else ["O3"])
    builds = [(level, selection.lto) for level in levels] + [("O3", True)] * selection.matrix
    return list(dict.fromkeys(builds))


def _configs(
    platform: Platform, selection: Selection, builds: list[tuple[str, bool]]
) -> list[Config]:
    everything = compilers.installed(platform.machine.arch) if selection.matrix else []
    names = dict.fromkeys(selection.compilers or everything or [platform.default_compiler])
    cflags = " ".join(selection.cflags.split())
    return [
        Config(platform.compiler(name), level, lto, platform.arch_flags, platform.features, cflags)
        for name in names
        for level, lto in builds
    ]


def _try_to_open(platform: Platform) -> TargetError | None:
    if platform.is_board:
        log.info("connecting to %s", platform.name)
    try:
        platform.open()
    except TargetError as error:
        return error
    return None


def _describe(plan: Plan, entries: list[Entry]) -> Iterator[tuple[Entry, Variant]]:
    for entry in entries:
        try:
            yield entry, plan.catalog.describe(entry)
        except BuildError as error:
            plan.errors.append(error)
            plan.failed.append(
                Gap(scheme=entry.scheme, variant=entry.name, status="failed", reason=error.cause)
            )


def obstacle(variant: Variant, platform: Platform, timing: bool = False) -> str | None:
    machine = platform.machine
    if timing and not platform.counters:
        return "this platform has no clock that means anything; it is for `kemrig test`"
    if machine.arch not in (variant.words("ARCH") or [machine.arch]):
        return f"it is {variant.facts['ARCH']} code, and this is {machine.arch}"
    if missing := set(variant.words("NEEDS")) - machine.features:
        return f"the processor lacks {', '.join(sorted(missing))}"
    return None


def _insist_on_named(plan: Plan, entries: list[Entry]) -> None:
    """A skip is no pass: what was asked for by name has to run somewhere."""
    hint = "choose another platform with -p; `kemrig doctor` lists them"
    if not plan.cells and not plan.errors:
        raise UsageError("\n".join(["nothing selected can run:", *map(str, plan.skips)]), hint)
    skipped = {name for skip in plan.skips for name in _names_of(skip.entry, skip.platform)}
    plan.errors += _wholly_skipped(plan.named & skipped - _names(plan.cells), hint)
    without_variants = set(plan.catalog.schemes) - {entry.scheme for entry in entries}
    if not plan.selection.exclude:
        plan.errors += _wholly_skipped(
            without_variants & set(plan.selection.schemes),
            "no --variant names one of its own; `kemrig list` shows them",
        )
