"""test."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kemrig.api import frames
from kemrig.api.calls import (
    Names,
    Paths,
    StrPath,
    as_names,
    as_path,
    as_paths,
    concluded,
    public_call,
    timeout_of,
    within,
)
from kemrig.api.selecting import Select, selected
from kemrig.checks import junit as junit_xml
from kemrig.checks import waivers
from kemrig.checks.suite import Options, Suite
from kemrig.checks.verdicts import CellResult, Status
from kemrig.core.errors import KemrigError, UsageError
from kemrig.core.workspace import Workspace
from kemrig.plan import Selection, Skip, planned
from kemrig.reporting import outputs

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    *("scheme", "variant", "platform", "compiler", "flags", "sanitized"),
    *("check", "status", "seconds", "message", "replay", "waiver", "headline", "doubts"),
)


@dataclass(frozen=True)
class Tested:
    results: list[CellResult]  # in the plan's order
    skips: list[Skip]
    errors: list[KemrigError]
    needless_waivers: list[str]

    @property
    def counts(self) -> Counter[Status]:
        return Counter(verdict.status for result in self.results for verdict in result.verdicts)

    @property
    def failures(self) -> list[KemrigError]:
        """What the verdicts hold against the run."""
        failures = [
            KemrigError(f"{result.cell} failed {verdict.check}: {verdict.message}", verdict.replay)
            for result in self.results
            for verdict in result.having("fail")
        ]
        if self.results and not failures and set(self.counts) <= {"skip"}:
            return [KemrigError("every check was skipped", "the column `message` says why")]
        return failures


def test(
    schemes: Names = (),
    *,
    checks: Names = (),
    vectors: Paths = (),
    matrix: bool = False,
    deep: bool = False,
    sanitize: bool = False,
    seed: int = 1,
    junit: StrPath | None = None,
    shard: str = "1/1",
    timeout: float | None = None,
    fail_fast: bool = False,
    waive: Mapping[str, str] | None = None,
    **select: Unpack[Select],
) -> "DataFrame":
    """Run the checks, as `kemrig test` does, and return a row for each check of each build.
    A failed check raises PartialFailure, with that frame as its `results`. `waive` maps
    checks to the reasons why their failures are accepted."""
    with public_call():
        options = suite_options(
            checks, as_paths(vectors), seed, deep, sanitize, shard, timeout, fail_fast, waive
        )
        workspace, selection = selected(schemes, select)
        path = as_path(junit) if junit else None
        tested = run_tests(workspace, replace(selection, matrix=matrix), options, path)
    records = [record for result in tested.results for record in _records(result)]
    table = frames.frame(records, COLUMNS)
    table.attrs = {"skips": [str(skip) for skip in tested.skips]}
    table.attrs["needless_waivers"] = tested.needless_waivers
    return concluded(table, tested.failures + tested.errors)


def _records(result: CellResult) -> list[frames.Record]:
    variant, config = result.cell.variant, result.cell.config
    build = {
        "scheme": variant.scheme,
        "variant": variant.name,
        "platform": result.cell.platform.name,
        "compiler": config.compiler.name,
        "flags": config.flags,
        "sanitized": config.instrument == "sanitize",
        "headline": result.status,
        "doubts": "; ".join(result.doubts),
    }
    return [build | asdict(verdict) for verdict in result.verdicts]


def suite_options(
    checks: Names,
    vectors: Sequence[Path],
    seed: int,
    deep: bool,
    sanitize: bool,
    shard: str,
    timeout: float | None,
    fail_fast: bool,
    waive: Mapping[str, str] | None,
) -> Options:
    within("seed", seed, 0, math.inf)
    if not isinstance(waive, Mapping | None):
        raise UsageError("waive is not a mapping", 'write waive={"CHECK": "REASON"}')
    seconds = timeout_of(timeout)
    return Options(
        as_names(checks), seed, deep, sanitize, seconds, shard, vectors, fail_fast, waive or {}
    )


def run_tests(
    workspace: Workspace,
    selection: Selection,
    options: Options,
    junit: Path | None,
    on_result: Callable[[CellResult], None] | None = None,
) -> Tested:
    """`on_result` is given each result as it finishes."""
    if junit:
        outputs.check(junit)
    results = []
    with planned(workspace, selection, timeout=options.timeout) as plan:
        suite = Suite(plan, options)
        for result in suite.results():
            results.append(result)
            if on_result:
                on_result(result)
    results.sort(key=lambda result: suite.cells.index(result.cell))
    skips = [*plan.skips, *(result.dropped for result in results if result.dropped)]
    errors = suite.errors(results)
    needless = waivers.needless(options.waive, results)
    if junit:
        try:
            outputs.write(junit, junit_xml.render(results, skips, errors, needless))
        except KemrigError as error:
            errors.append(error)
    return Tested(results, skips, errors, needless)
