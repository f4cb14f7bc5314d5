"""profile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from kemrig.api.calls import Names, StrPath, as_names, as_path, concluded, public_call
from kemrig.api.selecting import Select, selected
from kemrig.api.timing import timing_request
from kemrig.core.errors import KemrigError, TargetError, UsageError
from kemrig.core.workspace import Workspace
from kemrig.emulator.cores import CORES
from kemrig.measuring.profile import diff_flame, diff_tables, flame, tables, take
from kemrig.measuring.profile.annotation import NotListed
from kemrig.measuring.profile.causes import Difference, explain
from kemrig.measuring.profile.tree import Profile
from kemrig.measuring.request import Request
from kemrig.plan import Cell, Plan, Selection, Skip, planned
from kemrig.platforms.emulated import Embedded
from kemrig.reporting import outputs


@dataclass(frozen=True)
class Profiled:
    rows: list[dict[str, object]]
    skips: Sequence[Skip]
    errors: list[KemrigError]


def profile(
    schemes: Names = (),
    *,
    operations: Names = (),
    annotate: str | None = None,
    diff: bool = False,
    output: StrPath | None = None,
    counter: str = "auto",
    budget: float = 3,
    timeout: float | None = None,
    **select: Unpack[Select],
) -> list[dict[str, object]]:
    """Each operation's call tree, as `kemrig profile --json` prints it.

    `annotate` names a function, whose instructions each row then lists.
    With `diff`, the selection is of two builds, and each row holds both and the causes."""
    with public_call():
        request = timing_request(counter, budget, timeout)
        graphs = as_path(output) if output else None
        check_annotate(annotate, diff)
        asked = (*selected(schemes, select), request, as_names(operations), graphs)
        profiled = run_difference(*asked) if diff else run_profiles(*asked, annotate=annotate or "")
    return concluded(profiled.rows, profiled.errors)


def check_annotate(function: str | None, diff: bool) -> None:
    if function == "":
        raise UsageError("--annotate needs a function", "name one from `kemrig profile`'s tree")
    if function and diff:
        raise UsageError("--annotate lists one build at a time", "leave out --diff")


def run_profiles(
    workspace: Workspace,
    selection: Selection,
    request: Request,
    operations: Sequence[str],
    graphs: Path | None,
    on_profile: Callable[[Profile, Path | None], None] | None = None,
    annotate: str = "",
) -> Profiled:
    """`on_profile` is given each profile as it is taken, with its flame graph if it has one."""
    _check_call(selection, graphs)
    rows: list[dict[str, object]] = []
    with planned(workspace, selection, timing=True, timeout=request.timeout) as plan:
        errors = list(plan.errors)
        lacking: list[tuple[Cell, NotListed]] = []
        if annotate:
            _require_models(plan)
        for cell in plan.cells:
            try:
                taken = take(cell, operations, request, annotate)
            except NotListed as error:
                lacking.append((cell, error))
                continue
            except TargetError as error:
                errors.append(cell.blamed(error))
                continue
            except KemrigError as error:
                errors.append(error)
                continue
            graph = None
            try:
                if taken.emulated:
                    graph = flame.write(taken, graphs or workspace.build / "profiles")
            except KemrigError as error:  # the tree is still worth having
                errors.append(error)
            rows += tables.json_rows(taken, graph)
            if on_profile:
                on_profile(taken, graph)
    skips = list(plan.skips)
    for cell, why in lacking:
        if rows:  # few functions are in every variant
            skips.append(Skip(cell.variant, cell.platform.name, f"with {cell.config}, {why.cause}"))
        else:
            errors.append(UsageError(f"{cell}: {why.cause}", why.hint))
    return Profiled(rows, skips, errors)


def _require_models(plan: Plan) -> None:
    for cell in plan.cells:
        if not isinstance(cell.platform, Embedded):
            raise UsageError(
                f"--annotate needs a model of the core, and {cell.platform.name} is none",
                f"choose with -p from {', '.join(core.platform for core in CORES)}",
            )


def run_difference(
    workspace: Workspace,
    selection: Selection,
    request: Request,
    operations: Sequence[str],
    graphs: Path | None,
    on_difference: Callable[[Sequence[Difference], Path | None], None] | None = None,
) -> Profiled:
    """`on_difference` is given every operation's at once, with their flame graph."""
    _check_call(selection, graphs)
    with planned(workspace, selection, timing=True, timeout=request.timeout) as plan:
        errors = list(plan.errors)
        if plan.failed and len(plan.cells) < 2:
            return Profiled([], plan.skips, errors)
        differences = explain(*_old_and_new(plan), operations, request)
        graph = None
        try:
            graph = diff_flame.write(differences, graphs or workspace.build / "profiles")
        except KemrigError as error:  # the tree is still worth having
            errors.append(error)
        if on_difference:
            on_difference(differences, graph)
        return Profiled([diff_tables.json_row(d, graph) for d in differences], plan.skips, errors)


def _check_call(selection: Selection, graphs: Path | None) -> None:
    if not (selection.schemes or selection.impls):
        raise UsageError("profile needs a scheme", "name one; `kemrig list` shows them all")
    if graphs:
        outputs.check_directory(graphs)


def _old_and_new(plan: Plan) -> tuple[Cell, Cell]:
    """In the order in which they were named. A --variant comes before an --impl."""
    hint = "name one scheme and one platform, and two of just one of --variant, --cc and -o"
    if len(plan.cells) != 2:
        cause = f"--diff compares two builds, and the selection has {len(plan.cells)}"
        raise UsageError("\n".join([cause, *(f"skipped {skip}" for skip in plan.skips)]), hint)
    named = list(plan.selection.variants)

    def position(cell: Cell) -> int:
        return named.index(cell.variant.name) if cell.variant.name in named else len(named)

    old, new = sorted(plan.cells, key=position)
    if old.platform is not new.platform or old.variant.scheme != new.variant.scheme:
        raise UsageError(f"--diff cannot compare {old} to {new}", hint)
    return old, new
