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
from kemrig.measuring.bench import Request
from kemrig.measuring.profile import flame, tables, take
from kemrig.measuring.profile.tree import Profile
from kemrig.plan import Selection, Skip, planned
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
    output: StrPath | None = None,
    counter: str = "auto",
    budget: float = 3,
    timeout: float = 120,
    **select: Unpack[Select],
) -> list[dict[str, object]]:
    """Each operation's call tree, as `kemrig profile --json` prints it."""
    with public_call():
        request = timing_request(counter, budget, timeout)
        graphs = as_path(output) if output else None
        profiled = run_profiles(*selected(schemes, select), request, as_names(operations), graphs)
    return concluded(profiled.rows, profiled.errors)


def run_profiles(
    workspace: Workspace,
    selection: Selection,
    request: Request,
    operations: Sequence[str],
    graphs: Path | None,
    on_profile: Callable[[Profile, Path | None], None] | None = None,
) -> Profiled:
    """`on_profile` is given each profile as it is taken, with its flame graph if it has one."""
    if not (selection.schemes or selection.impls):
        raise UsageError("profile needs a scheme", "name one; `kemrig list` shows them all")
    if graphs:
        outputs.check_directory(graphs)
    rows: list[dict[str, object]] = []
    with planned(workspace, selection, timing=True) as plan:
        errors = list(plan.errors)
        for cell in plan.cells:
            try:
                taken = take(cell, operations, request)
            except TargetError as error:
                errors.append(TargetError(f"{cell}: {error.cause}", error.hint))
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
    return Profiled(rows, plan.skips, errors)
