"""What the user asked for, and the variants and ways of compiling that it stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kemrig.building import compilers
from kemrig.core.errors import UsageError, unknown_name
from kemrig.core.values import Config
from kemrig.core.workspace import Workspace
from kemrig.plan.cells import Cell
from kemrig.platforms.base import Platform
from kemrig.variants.catalog import Catalog
from kemrig.variants.finding import Entry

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
    primitives: str = ""  # whose hashes drop-ins get: own or kemrig; empty leaves it to the layout
    featured: bool = False  # no scheme means those of the main table, not all

    def catalog(self, workspace: Workspace) -> Catalog:
        """With the options that bear on what a variant is made of."""
        return Catalog(workspace, self.impls, self.primitives, self.cflags)

    def arguments(self, cell: Cell) -> list[str]:
        """The words of a command that selects exactly this one of its cells."""
        variant, config = cell.variant, cell.config
        impls = [word for impl in self.impls for word in ("--impl", impl)]
        words = [variant.scheme, *impls, "--variant", variant.name, *cell.platform.selector]
        words += ["--cc", config.compiler.name, "-o", config.opt]
        if config.lto:
            words.append("--lto")
        if config.cflags:
            words.append(f"--cflags={config.cflags}")
        if self.primitives:
            words += ["--primitives", self.primitives]
        return words


def selected_entries(catalog: Catalog, selection: Selection) -> list[Entry]:
    for name in selection.schemes:
        catalog.require_scheme(name)
    if selection.exclude:
        schemes = [
            name
            for name in catalog.checkout_schemes or catalog.schemes
            if name not in selection.schemes
        ]
    else:
        schemes = list(dict.fromkeys(selection.schemes or (e.scheme for e in catalog.given)))
        schemes = schemes or catalog.checkout_schemes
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
    if selection.variants:
        return [entry for entry in entries if entry.name in selection.variants]
    return entries


def selected_builds(selection: Selection) -> list[tuple[str, bool]]:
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
    builds = [(level, selection.lto) for level in levels]
    if selection.matrix:
        builds.append(("O3", True))
    return list(dict.fromkeys(builds))


def selected_compilers(platform: Platform, selection: Selection, arch: str) -> list[str]:
    everything = compilers.installed(arch) if selection.matrix else []
    return list(dict.fromkeys(selection.compilers or everything or [platform.default_compiler]))


def selected_configs(
    platform: Platform, selection: Selection, builds: list[tuple[str, bool]]
) -> list[Config]:
    names = selected_compilers(platform, selection, platform.machine.arch)
    cflags = " ".join(selection.cflags.split())
    return [
        Config(
            platform.compiler(name),
            level,
            lto,
            platform.arch_flags,
            platform.features,
            cflags,
            processor=platform.processor,
        )
        for name in names
        for level, lto in builds
    ]
