"""kemrig test."""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kemrig.cli import console
from kemrig.cli.selecting import Matrix, Names, ShardOption, Timeout, selecting

if TYPE_CHECKING:
    from kemrig.api.testing import Tested
    from kemrig.checks.verdicts import CellResult
    from kemrig.plan import Selection


@selecting
def test(
    selection: "Selection",
    matrix: Matrix = False,
    deep: Annotated[
        bool, Option("--deep", help="Check 100 known answers, and about ten times as many inputs.")
    ] = False,
    sanitize: Annotated[
        bool, Option("--sanitize", help="Add a build with ASan and UBSan.")
    ] = False,
    checks: Annotated[
        Names, Option("--check", metavar="NAME", help="Only this check. Repeatable.")
    ] = None,
    vectors: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Known answers: a NIST .rsp file, or ACVP JSON. Repeatable."),
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed of every random input.")] = 1,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    shard: ShardOption = "1/1",
    fail_fast: Annotated[
        bool, Option("--fail-fast", help="Stop each build's checks at its first failure.")
    ] = False,
    waive: Annotated[
        Names,
        Option("--waive", metavar="CHECK=REASON", help="Accept this check's failure. Repeatable."),
    ] = None,
    timeout: Timeout = None,
) -> None:
    """Check answers, memory safety and constant time."""
    from kemrig.api.testing import run_tests, suite_options
    from kemrig.checks import waivers
    from kemrig.core.workspace import Workspace

    waived = waivers.from_arguments(waive or ())
    options = suite_options(
        checks or (), vectors or (), seed, deep, sanitize, shard, timeout, fail_fast, waived
    )
    selection = replace(selection, matrix=matrix)
    tested = run_tests(
        Workspace(), selection, options, junit, lambda result: console.result(_details(result))
    )
    counts = tested.counts
    console.result(f"\n{_grid(tested.results)}\n" if len(tested.results) > 1 else "")
    for line in tested.needless_waivers:
        console.result(line)
    tally = f"{counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped"
    console.result(f"{tally}, {counts['waived']} waived" if counts["waived"] else tally)
    console.result(_last_line(tested, bool(checks)))
    console.conclude(tested.skips, tested.errors, failed=bool(tested.failures))


def _last_line(tested: "Tested", only_named: bool) -> str:
    """PASS only if nothing failed, was waived or is in doubt."""
    results = tested.results
    if failed := [result for result in results if result.status == "fail"]:
        return f"FAIL: {len(failed)} of {len(results)} builds"
    if tested.errors or tested.failures:
        return "INCOMPLETE: not all that was asked could be judged"
    doubted: dict[str, list[str]] = {}
    for result in results:
        for doubt in result.doubts:
            doubted.setdefault(doubt, []).append(str(result.cell.variant))
    parts = [f"UNCONFIRMED: {doubt} of {_some(names)}" for doubt, names in doubted.items()]
    if waived := [verdict.check for result in results for verdict in result.having("waived")]:
        parts.insert(0, f"WAIVED: {_some(waived)} failed")
    if parts:
        return "; ".join(parts)
    return "PASS: the named checks alone" if only_named else "PASS"


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > 3:
        return f"{', '.join(names[:3])} and {len(names) - 3} more"
    return ", ".join(names)


def _details(result: "CellResult") -> str:
    passed = ", ".join(verdict.check for verdict in result.having("pass"))
    lines = [f"{result.status.upper()} {result.cell}"]
    lines += [f"  unconfirmed: {doubt}" for doubt in result.doubts]
    if passed:
        lines.append(f"  passed: {passed}")
    lines += [f"  note: {note}" for note in result.notes]
    reasons: dict[str, list[str]] = {}
    for verdict in result.having("skip"):
        reasons.setdefault(verdict.message, []).append(verdict.check)
    lines += [f"  skipped {', '.join(names)}: {reason}" for reason, names in reasons.items()]
    for verdict in result.having("waived"):
        text = f"{verdict.waiver}\nit failed: {verdict.message}"
        lines.append(f"  WAIVED {verdict.check}: {textwrap.indent(text, '    ').lstrip()}")
    for verdict in result.having("fail"):
        message = textwrap.indent(verdict.message, "    ").lstrip()
        lines += [f"  FAILED {verdict.check}: {message}", f"    replay: {verdict.replay}"]
    return "\n".join(lines)


def _grid(results: list["CellResult"]) -> str:
    """A row for each variant and compiler, and a column for each way of building."""
    from tabulate import tabulate

    rows: dict[tuple[str, str, str], dict[str, str]] = {}
    for result in results:
        cell, config = result.cell, result.cell.config
        key = (str(cell.variant), cell.platform.name, config.compiler.name)
        column = config.opt
        if config.lto:
            column += " LTO"
        if config.instrument:
            column += " sanitized"
        row = rows.setdefault(key, dict(zip(("variant", "platform", "compiler"), key, strict=True)))
        row[column] = result.status
        if result.status not in ("pass", "skip"):
            row[column] = result.status.upper()
    return tabulate(rows.values(), "keys", missingval="–", disable_numparse=True)
