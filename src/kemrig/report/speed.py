"""The main table: each variant's operations and headline kernel, beside the reference's."""

import itertools
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from kemrig.catalog import REFERENCE_NAMES
from kemrig.statistics import summarise
from kemrig.store import Measurement, Run


def json_rows(run: Run) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for m in run.measurements:
        for timing in m.timings:
            summary = summarise(timing)
            rows.append(
                {
                    "scheme": m.scheme,
                    "variant": m.variant,
                    "platform": m.platform,
                    "compiler": m.compiler.name,
                    "flags": m.compiler.flags,
                    "operation": timing.operation,
                    "median": round(summary.median),
                    "q1": round(summary.q1),
                    "q3": round(summary.q3),
                    "minimum": summary.minimum,
                    "samples": summary.samples,
                    "unit": m.unit,
                    "origin": m.origin,
                    "counter": m.counter,
                    "instructions": timing.instructions,
                    "multiply_floor": timing.multiply_floor,
                }
            )
    return rows


def text(run: Run) -> str:
    groups = itertools.groupby(run.measurements, lambda m: (m.platform, m.scheme))
    return "\n\n".join(_table(list(group)) for _, group in groups)


def _table(group: Sequence[Measurement]) -> str:
    first = group[0]
    operations = list(dict.fromkeys(t.operation for m in group for t in m.timings))
    several = len({m.compiler for m in group}) > 1
    rows = [[m.variant, *[str(m.compiler)] * several, *_cells(m, group, operations)] for m in group]
    headers = ["variant", *["compiler"] * several, *operations]
    align = ["left"] * (1 + several) + ["right"] * len(operations)
    table = tabulate(rows, headers, "simple", colalign=align, disable_numparse=True)
    builds = "; ".join(dict.fromkeys(f"{m.compiler.version} {m.compiler.flags}" for m in group))
    where = f"{first.hardware.cpu}, {first.hardware.board}; counter {first.counter}; {builds}"
    title = f"{first.scheme} on {first.platform}: {first.origin} {first.unit}"
    return f"{title}, median ±spread (speed-up over the reference)\n{where}\n\n{table}"


def _cells(m: Measurement, group: Sequence[Measurement], operations: list[str]) -> Iterator[str]:
    peers = {peer.variant: peer for peer in group if peer.compiler == m.compiler}
    reference = next((peers[name] for name in REFERENCE_NAMES if name in peers), None)
    own = {t.operation: summarise(t) for t in m.timings}
    base = {t.operation: summarise(t) for t in reference.timings} if reference else {}
    for operation in operations:
        if operation not in own:
            yield "–"
            continue
        summary = own[operation]
        cell = f"{summary.median:,.0f} ±{summary.spread:.1%}"
        if operation in base and summary.median:
            cell += f" {f'({base[operation].median / summary.median:.1f}×)':>7}"
        yield cell
