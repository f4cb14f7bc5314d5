"""kemrig speed and kemrig bench."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kemrig.cli import console
from kemrig.cli.selecting import Timeout, selecting
from kemrig.core.errors import UsageError

if TYPE_CHECKING:
    from kemrig.plan import Selection

Iterations = Annotated[
    int | None,
    Option(
        "-i",
        "--iterations",
        min=1,
        max=1_000_000,
        metavar="N",
        help="Samples of each operation. By default, enough for a median within 0.5%.",
    ),
]
Counter = Annotated[str, Option(metavar="C", help="auto, perf, pmccntr, kperf, tsc or clock.")]
Budget = Annotated[
    float, Option(min=0.1, max=86400, metavar="S", help="Seconds of sampling for each scheme.")
]
KeepThrottled = Annotated[
    bool, Option("--keep-throttled", help="Keep, and mark, samples taken while throttled.")
]


@selecting
def speed(
    selection: "Selection",
    iterations: Iterations = None,
    as_json: Annotated[bool, Option("--json", help="Print rows as JSON.")] = False,
    kernels: Annotated[bool, Option("--kernels", help="Time every kernel and stage too.")] = False,
    counter: Counter = "auto",
    budget: Budget = 20,
    keep_throttled: KeepThrottled = False,
    timeout: Timeout = 120,
) -> None:
    """Compare variants in a table; sntrup761 and ntrulpr761 unless you name schemes."""
    from kemrig.core.workspace import Workspace
    from kemrig.measuring.bench import Request, measure
    from kemrig.measuring.journal import Journal
    from kemrig.measuring.sampling import Policy
    from kemrig.plan import planned
    from kemrig.reporting import contents, text, tidy
    from kemrig.reporting.rows import Collection
    from kemrig.runs.store import Source

    policy = Policy(iterations, budget=budget, keep_throttled=keep_throttled)
    request = Request(every_kernel=kernels, counter=counter, policy=policy, timeout=timeout)
    with planned(Workspace(), replace(selection, featured=True), timing=True) as plan:
        run, shortfall = measure(plan, request, Journal(Source()))
    if as_json:
        console.result(json.dumps(tidy.json_rows(run), indent=1))
    elif run.measurements:
        console.result(text.terminal(contents.speed_tables(Collection([run]).rows())))
    console.conclude(shortfall.skips, shortfall.errors)


@selecting
def bench(
    selection: "Selection",
    iterations: Iterations = None,
    output: Annotated[
        Path | None, Option(metavar="RUN", help="Store the run here, not under results/.")
    ] = None,
    nospeed: Annotated[bool, Option("--nospeed", help="Leave out the timings.")] = False,
    nostack: Annotated[bool, Option("--nostack", help="Leave out the stack.")] = False,
    nohashing: Annotated[bool, Option("--nohashing", help="Leave out the shares.")] = False,
    nosize: Annotated[bool, Option("--nosize", help="Leave out the code size.")] = False,
    fresh: Annotated[bool, Option("--fresh", help="Do not resume an interrupted run.")] = False,
    counter: Counter = "auto",
    budget: Budget = 20,
    keep_throttled: KeepThrottled = False,
    timeout: Timeout = 120,
) -> None:
    """Measure everything, store the run under results/, and print it as Markdown."""
    from kemrig.core.workspace import Workspace
    from kemrig.measuring.bench import Request, measure
    from kemrig.measuring.journal import resumable
    from kemrig.measuring.sampling import Policy
    from kemrig.plan import planned
    from kemrig.reporting import contents, text
    from kemrig.reporting.rows import Collection

    if output and output.exists():
        raise UsageError(f"{output} exists, and runs are never overwritten", "choose another name")
    workspace = Workspace()
    request = Request(
        speed=not nospeed,
        every_kernel=True,
        stack=not nostack,
        hashing=not nohashing,
        size=not nosize,
        counter=counter,
        policy=Policy(iterations, budget=budget, keep_throttled=keep_throttled),
        timeout=timeout,
    )
    with (
        planned(workspace, selection, timing=True) as plan,
        resumable(workspace, (selection, request), fresh) as journal,
    ):
        run, shortfall = measure(plan, request, journal)
        # Even without a figure, compare and report need to learn of a variant that broke.
        broken = any(gap.variant and gap.status != "skipped" for gap in run.gaps)
        if not run.complete and (run.measurements or journal.earlier) and journal.suspend(run):
            console.say(f"unfinished: kept in {journal.path}, and the same command resumes it")
        elif run.measurements or broken:
            place, refusals = journal.finish(run, workspace.results, output)
            shortfall.errors += refusals
            if place:
                console.say(f"stored {place}")
        if run.measurements:
            console.result(text.markdown(contents.sections(Collection([run]).rows())))
    console.conclude(shortfall.skips, shortfall.errors)
