"""kemrig profile."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kemrig.cli import console
from kemrig.cli.bench import Budget, Counter
from kemrig.cli.selecting import Names, Timeout, selecting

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
    from kemrig.api.profiling import run_profiles
    from kemrig.api.timing import timing_request
    from kemrig.core.workspace import Workspace
    from kemrig.measuring.profile import tables
    from kemrig.measuring.profile.tree import Profile

    def show(taken: Profile, graph: Path | None) -> None:
        if not as_json:
            console.result(tables.text(taken, threshold / 100) + "\n")
        if graph:
            console.say(f"flame graph: {graph}")

    request = timing_request(counter=counter, budget=budget, timeout=timeout)
    profiled = run_profiles(Workspace(), selection, request, operations or (), output, show)
    if as_json:
        console.result(json.dumps(profiled.rows, indent=1))
    console.conclude(profiled.skips, profiled.errors)
