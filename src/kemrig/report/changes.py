"""A comparison in Markdown, for a pull request: what needs attention first, the rest folded."""

import math
from collections import Counter
from collections.abc import Sequence

from kemrig.compare import Change
from kemrig.report.rows import Place, Revision, Setup, Stamp, grouped
from kemrig.report.table import ABSENT, Cell, Line, Table, condition, number
from kemrig.report.text import escaped, markdown_table
from kemrig.store import Run

_SUMMARIES = {
    "regression": "regressed",
    "vanished": "vanished",
    "unsure": "over the threshold but too noisy to judge",
    "worse": "worse but not gated",
    "better": "better",
    "new": "new",
    "same": "unchanged",
}


def _interval(change: Change) -> Cell:
    if change.ratio is None:
        return ABSENT
    if change.interval is None:
        return Cell("exact")
    low, high = change.interval
    return Cell("too few rounds" if math.isinf(high) else f"{low:.3f} to {high:.3f}")


def _line(change: Change) -> Line:
    m = change.subject
    compilers = dict.fromkeys(str(side.compiler) for side in (change.old, change.new) if side)
    unit = f"{m.origin} {m.unit}" if change.timed else "counted bytes"
    verdict = change.verdict.upper() if change.verdict == "regression" else change.verdict
    labels = [verdict, f"{m.scheme}/{m.variant}", " → ".join(compilers), change.name, unit]
    ratio = ABSENT if change.ratio is None else Cell(f"{change.ratio:.3f}")
    return Line(labels, [number(change.before), number(change.after), ratio, _interval(change)])


def _table(place: Place, changes: Sequence[Change], old: Run, new: Run) -> str:
    notes = [str(place)]
    for name, run in (("Old", old), ("New", new)):
        if here := [m for m in run.measurements if Place.of(m) == place]:
            builds = "; ".join(dict.fromkeys(Setup.of(m).build for m in here))
            state = condition(Stamp.of(m, run) for m in here)
            notes.append(f"{name}: {Revision.of(run).label}; {builds}; {state}")
    labels = ["verdict", "variant", "compiler", "row", "unit"]
    columns = ["old", "new", "new / old", "interval"]
    lines = [_line(change) for change in changes]
    return markdown_table(Table(f"On {place.platform}", notes, labels, columns, lines))


def markdown(changes: Sequence[Change], old: Run, new: Run, threshold: float) -> str:
    def tables(shown: Sequence[Change]) -> list[str]:
        places = grouped(shown, lambda change: Place.of(change.subject))
        return [_table(place, group, old, new) for place, group in places.items()]

    counts = Counter[str](change.verdict for change in changes)
    tally = ", ".join(f"{counts[key]} {text}" for key, text in _SUMMARIES.items() if counts[key])
    heading = "No certain regression" if counts["unsure"] else "No regression"
    heading = "Regression" if counts["regression"] else heading
    blocks = [f"## {heading} beyond {100 * threshold:g}%", f"Of {len(changes)} rows: {tally}."]
    blocks += (f"The new run failed: {escaped(failure)}" for failure in new.failures)
    ranked = sorted(changes, key=lambda change: list(_SUMMARIES).index(change.verdict))
    blocks += tables([change for change in ranked if change.verdict != "same"])
    if same := [change for change in changes if change.verdict == "same"]:
        blocks += ["<details><summary>Unchanged rows</summary>", *tables(same), "</details>"]
    return "\n\n".join(blocks)
