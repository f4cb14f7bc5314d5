"""speed and bench."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kemrig.api import frames
from kemrig.api.calls import (
    Names,
    StrPath,
    as_names,
    as_path,
    concluded,
    public_call,
    seconds,
    timeout_of,
    within,
)
from kemrig.api.selecting import Select, selected
from kemrig.core.errors import KemrigError, UsageError
from kemrig.core.values import MOST_ITERATIONS
from kemrig.core.workspace import Workspace
from kemrig.measuring.bench import measure
from kemrig.measuring.call_trees import with_call_trees
from kemrig.measuring.journal import Journal, resumable
from kemrig.measuring.request import Request
from kemrig.measuring.sampling import Policy
from kemrig.plan import Selection, planned
from kemrig.plan.shards import Shard
from kemrig.runner.events import parse as parse_events
from kemrig.runs.store import Run, Source

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Measured:
    run: Run
    errors: list[KemrigError]
    path: Path | None = None  # where the run is kept
    resumable: bool = False  # then that is its journal


def speed(
    schemes: Names = (),
    *,
    iterations: int | None = None,
    kernels: bool = False,
    matrix: bool = False,
    events: Names = (),
    counter: str = "auto",
    budget: float = 20,
    keep_throttled: bool = False,
    timeout: float | None = None,
    **select: Unpack[Select],
) -> "DataFrame":
    """Time variants, as `kemrig speed` does, and return a row for each figure."""
    with public_call():
        request = timing_request(counter, budget, timeout, iterations, keep_throttled, events)
        workspace, selection = selected(schemes, select)
        selection = replace(selection, matrix=matrix)
        measured = run_speed(workspace, selection, replace(request, every_kernel=kernels))
    return concluded(frames.figures([(measured.run, None)]), measured.errors)


def bench(
    schemes: Names = (),
    *,
    output: StrPath | None = None,
    iterations: int | None = None,
    speed: bool = True,
    stack: bool = True,
    hashing: bool = True,
    size: bool = True,
    calls: bool = False,
    fresh: bool = False,
    matrix: bool = False,
    shard: str = "1/1",
    events: Names = (),
    counter: str = "auto",
    budget: float = 20,
    keep_throttled: bool = False,
    timeout: float | None = None,
    **select: Unpack[Select],
) -> "DataFrame":
    """Measure everything and store the run, as `kemrig bench` does. Returns what `load` would:
    the column `run` says where it is stored."""
    with public_call():
        request = timing_request(counter, budget, timeout, iterations, keep_throttled, events)
        request = replace(request, speed=speed, stack=stack, hashing=hashing, size=size)
        path = as_path(output) if output else None
        workspace, selection = selected(schemes, select)
        selection = replace(selection, matrix=matrix)
        measured = run_bench(workspace, selection, request, path, fresh, Shard.parse(shard), calls)
    return concluded(frames.figures([(measured.run, measured.path)]), measured.errors)


def timing_request(
    counter: str,
    budget: float,
    timeout: float | None,
    iterations: int | None = None,
    keep_throttled: bool = False,
    events: Names = (),
) -> Request:
    if iterations is not None:
        within("iterations", iterations, 1, MOST_ITERATIONS)
    policy = Policy(iterations, budget=seconds("budget", budget), keep_throttled=keep_throttled)
    return Request(
        counter=counter,
        events=parse_events(as_names(events)),
        policy=policy,
        timeout=timeout_of(timeout),
    )


def run_speed(workspace: Workspace, selection: Selection, request: Request) -> Measured:
    selection = replace(selection, featured=True)
    with planned(workspace, selection, timing=True, timeout=request.timeout) as plan:
        run, shortfall = measure(plan, request, Journal(Source()))
    return Measured(run, shortfall.errors)


def run_bench(
    workspace: Workspace,
    selection: Selection,
    request: Request,
    output: Path | None,
    fresh: bool,
    shard: Shard,
    calls: bool = False,
) -> Measured:
    if output and output.exists():
        raise UsageError(f"{output} exists, and runs are never overwritten", "choose another name")
    request = replace(request, every_kernel=True)
    with (
        planned(workspace, selection, timing=True, timeout=request.timeout) as plan,
        resumable(workspace, (selection, request, shard), fresh) as journal,
    ):
        journal.shard = shard.record(plan.cells)
        run, shortfall = measure(plan.narrowed(shard), request, journal)
        if not run.complete and (run.measurements or journal.earlier) and journal.suspend(run):
            return Measured(run, shortfall.errors, journal.path, resumable=True)
        if calls:
            run = with_call_trees(run, plan.cells, request, shortfall)
        # Even without a figure, compare and report need to learn of a variant that broke.
        broken = any(gap.variant and gap.status != "skipped" for gap in run.gaps)
        if not run.measurements and not broken:
            return Measured(run, shortfall.errors)
        path, refusals = journal.finish(run, workspace.results, output)
        return Measured(run, shortfall.errors + refusals, path)
