"""kemrig test."""

import textwrap
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kemrig.cli import console
from kemrig.cli.selecting import Names, Timeout, selecting
from kemrig.core.errors import KemrigError, UsageError

if TYPE_CHECKING:
    from kemrig.checks.suite import CellResult
    from kemrig.plan import Selection


@selecting
def test(
    selection: "Selection",
    matrix: Annotated[
        bool, Option("--matrix", help="Every compiler found, at O0, O2, O3, Os and with LTO.")
    ] = False,
    deep: Annotated[
        bool, Option("--deep", help="100 known answers, every ciphertext byte, more operands.")
    ] = False,
    sanitize: Annotated[
        bool, Option("--sanitize", help="Add a build with ASan and UBSan.")
    ] = False,
    checks: Annotated[Names, Option("--check", metavar="NAME", help="Only this check.")] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Of every random input.")] = 1,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    shard: Annotated[str, Option(metavar="K/N", help="Only the Kth of N parts.")] = "1/1",
    timeout: Timeout = 120,
) -> None:
    """Check behaviour, memory safety, the calling convention and constant time."""
    from kemrig.checks import junit as junit_xml
    from kemrig.checks.suite import Options, Suite
    from kemrig.core.workspace import Workspace
    from kemrig.plan import planned
    from kemrig.reporting import outputs

    options = Options(checks or (), seed, deep, sanitize, timeout, shard)
    if junit:
        outputs.check(junit)
    with planned(Workspace(), replace(selection, matrix=matrix)) as plan:
        suite = Suite(plan, options)
        if plan.cells and not suite.cells:
            cause = f"--shard {shard} is empty: the selection has fewer builds than parts"
            plan.errors.append(UsageError(cause, "use fewer parts, or select more"))
        results = []
        for result in suite.results():
            results.append(result)
            console.result(_details(result))
    results.sort(key=lambda result: suite.cells.index(result.cell))

    counts = Counter(verdict.status for result in results for verdict in result.verdicts)
    console.result(f"\n{_grid(results)}\n" if len(results) > 1 else "")
    console.result(f"{counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped")
    plan.errors += suite.unmet(results)
    if junit:
        try:
            outputs.write(junit, junit_xml.render(results, plan.skips, plan.errors))
        except KemrigError as error:
            plan.errors.append(error)
    console.conclude(
        plan.skips, plan.errors, failed=bool(counts["fail"] or (results and not counts["pass"]))
    )


def _details(result: "CellResult") -> str:
    passed = ", ".join(verdict.check for verdict in result.having("pass"))
    lines = [f"{result.status.upper()} {result.cell}", *[f"  passed: {passed}"] * bool(passed)]
    lines += [f"  note: {note}" for note in result.notes]
    reasons: dict[str, list[str]] = {}
    for verdict in result.having("skip"):
        reasons.setdefault(verdict.message, []).append(verdict.check)
    lines += [f"  skipped {', '.join(names)}: {reason}" for reason, names in reasons.items()]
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
        column = config.opt + " LTO" * config.lto + " sanitized" * bool(config.instrument)
        row = rows.setdefault(key, dict(zip(("variant", "platform", "compiler"), key, strict=True)))
        row[column] = "FAIL" if result.status == "fail" else result.status
    return tabulate(rows.values(), "keys", missingval="–", disable_numparse=True)
