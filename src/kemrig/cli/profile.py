"""kemrig profile."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kemrig.cli import console
from kemrig.cli.bench import Budget, Counter
from kemrig.cli.selecting import Names, Timeout, selecting
from kemrig.core.errors import KemrigError, TargetError, UsageError

if TYPE_CHECKING:
    from kemrig.plan import Selection


@selecting
def profile(
    selection: "Selection",
    operations: Annotated[
        Names, Option("--operation", metavar="NAME", help="Only keypair, enc, dec or a kernel.")
    ] = None,
    threshold: Annotated[
        float, Option(min=0, max=100, metavar="PERCENT", help="Smaller calls join a remainder.")
    ] = 0.1,
    as_json: Annotated[bool, Option("--json", help="Print whole trees as JSON.")] = False,
    output: Annotated[
        Path | None,
        Option(metavar="DIR", file_okay=False, help="For flame graphs; by default build/profiles."),
    ] = None,
    counter: Counter = "auto",
    budget: Budget = 3,
    timeout: Timeout = 120,
) -> None:
    """Show each operation's call tree, and on an emulator write a flame graph."""
    from kemrig.core.workspace import Workspace
    from kemrig.measuring.bench import Request
    from kemrig.measuring.profile import flame, tables, take
    from kemrig.measuring.sampling import Policy
    from kemrig.plan import planned
    from kemrig.reporting import outputs

    if not (selection.schemes or selection.impls):
        raise UsageError("profile needs a scheme", "name one; `kemrig list` shows them all")
    if output:
        outputs.check_directory(output)
    workspace = Workspace()
    request = Request(counter=counter, policy=Policy(budget=budget), timeout=timeout)
    rows: list[dict[str, object]] = []
    with planned(workspace, selection, timing=True) as plan:
        for cell in plan.cells:
            try:
                taken = take(cell, operations or (), request)
            except TargetError as error:
                plan.errors.append(TargetError(f"{cell}: {error.cause}", error.hint))
                continue
            except KemrigError as error:
                plan.errors.append(error)
                continue
            graph = None
            try:
                if taken.emulated:
                    graph = flame.write(taken, output or workspace.build / "profiles")
            except KemrigError as error:  # the table is still worth printing
                plan.errors.append(error)
            rows += tables.json_rows(taken, graph)
            if not as_json:
                console.result(tables.text(taken, threshold / 100) + "\n")
            if graph:
                console.say(f"flame graph: {graph}")
    if as_json:
        console.result(json.dumps(rows, indent=1))
    console.conclude(plan.skips, plan.errors)
