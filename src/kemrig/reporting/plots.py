"""Plots of our own rows. Each stays within one machine, and says under itself what produced it."""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kemrig.core.workspace import plain_name
from kemrig.reporting import canvas
from kemrig.reporting.canvas import CHARACTER, COLOURS, GREY, MARKERS, ROW_HEIGHT
from kemrig.reporting.rows import HELPERS, History, Row, fastest, in_commit_order, operation_names
from kemrig.reporting.table import STALE, Legend, by_place, condition, flagged, printable
from kemrig.runs.grouping import grouped

_STYLE = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#DDDDDD",
    "legend.frameon": False,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "kemrig",
}
_NO_DATES = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    files: dict[str, bytes]  # by format


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def drawn(rows: Sequence[Row], history: History, formats: Sequence[str]) -> list[Plot]:
    plots: list[Plot] = []
    with house_style():
        own = grouped((row for row in rows if not row.cited), lambda row: row.primitive)
        for group in (place for alike in own.values() for place in by_place(alike, "operation")):
            for kind, figure in _figures(group, history):
                name = f"{kind}-{plain_name(group[0].setup.place.platform)}"
                if name in (plot.name for plot in plots):  # two machines, both called native
                    name += f".{len(plots)}"
                files = {form: saved(figure, form) for form in formats}
                plots.append(Plot(name, str(figure.get_label()), files))
    return plots


def saved(figure: Figure, form: str) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=form, dpi=130, metadata=_NO_DATES[form])
    return stream.getvalue()


def _figures(rows: Sequence[Row], history: History) -> Iterator[tuple[str, Figure]]:
    """All but the heat map show one compiler: the one that built the most variants."""
    names = operation_names(rows)
    rows = [row for row in rows if all(name in row["operation"] for name in names)]
    rows = [row for row in rows if all(figure.value for figure in row["operation"].values())]
    main = max(grouped(rows, lambda row: row.setup).values(), key=len, default=[])
    if main:
        yield "variants", _variants(main)
    if shared := [row for row in main if row["share"]]:
        yield "breakdown", _breakdown(shared)
    builds = grouped(rows, lambda row: (row.scheme, row.variant)).values()
    if compared := [build for build in builds if len(build) > 1]:
        yield "compilers", _compilers(compared)
    if followed := [row for row in main if len(history[row.identity]) > 1]:
        yield "history", _history(followed, history)
    if len(best := fastest(main)) > 1:
        yield "wire", _wire(best)


def _variants(rows: Sequence[Row]) -> Figure:
    legend = Legend(rows, "operation")
    title = f"{legend.title('variants')}, median and quartiles"
    figure, axes = canvas.listing(title, legend, rows, below=0.9)
    roles = grouped(
        range(len(rows)), lambda y: 2 if rows[y].drop_in else int(rows[y].is_reference)
    ).items()
    for panel, name in zip(axes, operation_names(rows), strict=True):
        summaries = [s for row in rows if (s := row["operation"][name].summary)]
        q1, median, q3 = np.array([(s.q1, s.median, s.q3) for s in summaries]).T
        for role, ys in roles:
            label = ("optimised", "reference", "drop-in")[role]
            bars = [(median - q1)[ys], (q3 - median)[ys]]
            style: dict[str, Any] = {"fmt": MARKERS[role], "color": COLOURS[role], "label": label}
            panel.errorbar(median[ys], ys, xerr=bars, ms=3.5, capsize=3, lw=1, **style)
        canvas.logarithmic(panel, "x", [*median, *q3])
        panel.set_xlabel(rows[0].setup.place.unit)
    canvas.key(axes[1], 0.45, 3)
    return figure


def _breakdown(rows: Sequence[Row]) -> Figure:
    legend = Legend(rows, "share")
    title = legend.title("time", f"shares of the {rows[0].setup.place.unit}")
    figure, axes = canvas.listing(title, legend, rows, below=0.75)
    ys, thickness = range(len(rows)), 0.75 * 72 * ROW_HEIGHT
    for panel, name in zip(axes, operation_names(rows), strict=True):
        start = np.zeros(len(rows))
        for colour, (helper, label) in zip(COLOURS, HELPERS.items(), strict=False):
            found = [row["share"].get(f"{name}/{helper}") for row in rows]
            end = start + [share.value if share else 0 for share in found]
            panel.hlines(ys, start, end, colour, lw=thickness, label=label)
            start = end
        panel.hlines(ys, start, 1, GREY, lw=thickness, label="arithmetic and the rest")
        panel.set(xlim=(0, 1), xticks=[0, 0.25, 0.5, 0.75])
        panel.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.key(axes[1], 0.3, 5)
    return figure


def _compilers(builds: Sequence[Sequence[Row]]) -> Figure:
    legend = Legend([row for build in builds for row in build], "operation")
    setups = sorted(legend.own)
    names = [printable(legend.compiler(setup)) for setup in setups]
    title = f"{legend.title('compilers')}, over the best compiler's"
    below = 0.4 + 0.6 * CHARACTER * max(map(len, names))
    named = [min(build, key=lambda row: bool(row.stale)) for build in builds]
    figure, axes = canvas.listing(title, legend, named, below)
    stale = {
        (y, setups.index(row.setup)) for y, build in enumerate(builds) for row in build if row.stale
    }
    for panel, name in zip(axes, operation_names(named), strict=True):
        grid = np.full((len(builds), len(setups)), np.nan)
        for y, build in enumerate(builds):
            for row in build:
                grid[y, setups.index(row.setup)] = row["operation"][name].value
        grid /= np.nanmin(grid, axis=1, keepdims=True)
        edges = np.arange(len(setups) + 1) - 0.5, np.arange(len(builds) + 1) - 0.5
        panel.pcolormesh(*edges, grid, cmap="Blues", vmin=1, vmax=1.5, edgecolor="white", lw=0.5)
        for y, x in np.argwhere(~np.isnan(grid)):
            ink = "white" if grid[y, x] > 1.3 else "black"
            label = f"{grid[y, x]:.2f} {STALE}" if (y, x) in stale else f"{grid[y, x]:.2f}"
            panel.text(x, y, label, ha="center", va="center", size=7, color=ink)
        panel.set_xlim(-0.5, len(setups) - 0.5)
        panel.set_xticks(range(len(setups)), names, rotation=30, ha="right")
    return figure


def _history(rows: Sequence[Row], history: History) -> Figure:
    """The variants that changed most are named; the others are grey."""
    series = {row: history[row.identity] for row in rows}
    revisions = in_commit_order({row.identity: points for row, points in series.items()})
    position = {revision: x for x, revision in enumerate(revisions)}
    names, curves = operation_names(rows), {}
    for row, points in series.items():
        order = sorted(points, key=position.__getitem__)
        values = np.array([[points[r].medians.get(n) or np.nan for n in names] for r in order])
        curves[row] = [position[revision] for revision in order], values / values[-1]
    ranked = sorted(rows, key=lambda row: -np.nanmax(abs(np.log(curves[row][1]))))

    legend, setup = Legend(rows, "operation"), rows[0].setup
    stamps = (point.stamp for points in series.values() for point in points.values())
    notes = [f"{setup.place}; {setup.build}; {condition(stamps)}. A + marks uncommitted changes."]
    notes += legend.stale_notes()
    title = f"{legend.title('history')}, over the last commit's"
    figure, axes = canvas.panels(title, notes, names, height=3, left=0.6, below=1.6)
    ticks = range(len(revisions) - 1, -1, -math.ceil(len(revisions) / 7))
    for column, panel in enumerate(axes):
        for rank, row in enumerate(ranked):
            xs, values = curves[row]
            if rank < len(COLOURS):
                label = printable(flagged(f"{row.scheme} {row.variant}", row))
                style: dict[str, Any] = {
                    "color": COLOURS[rank],
                    "marker": MARKERS[rank],
                    "label": label,
                }
                panel.plot(xs, values[:, column], ms=4, lw=1, markevery=len(xs) // 20 + 1, **style)
            else:
                panel.plot(xs, values[:, column], color=GREY, lw=0.5, zorder=1)
        panel.set_xticks(
            ticks, [printable(revisions[x].label) for x in ticks], rotation=35, ha="right"
        )
        panel.yaxis.set_major_locator(MaxNLocator(6))
        panel.grid(axis="y")
        if column:
            panel.sharey(axes[0])
            panel.tick_params(labelleft=False)
    axes[0].autoscale(axis="y")
    canvas.key(axes[1], 0.75, 3)
    return figure


def _wire(rows: Sequence[Row]) -> Figure:
    legend = Legend(rows, "operation")
    title = f"{legend.title('fastest variants')} against bytes on the wire"
    figure, (panel,) = canvas.panels(title, legend.notes(), [""], height=5.5, left=0.8, below=0.95)
    levels = grouped(sorted(rows, key=lambda row: row.level or 99), lambda row: row.level)
    for index, (level, group) in enumerate(levels.items()):
        xs, ys = [row.wire for row in group], [row.exchange for row in group]
        style = MARKERS[index % len(MARKERS)]
        label = f"level {level or 'not stated'}"
        panel.plot(xs, ys, style, color=COLOURS[index % len(COLOURS)], label=label)
    canvas.logarithmic(panel, "y", [row.exchange for row in rows])
    panel.set_xlim(0.9 * min(row.wire for row in rows), 1.12 * max(row.wire for row in rows) + 1)
    primitive = rows[0].primitive
    sent = " + ".join(primitive.buffers[name].title for name in primitive.transmitted)
    panel.set_xlabel(f"{sent} (counted bytes)")
    panel.set_ylabel(f"{' + '.join(primitive.ranked_by)} ({rows[0].setup.place.unit})")
    names = [f"{row.scheme} ({row.variant})" if row.drop_in else row.scheme for row in rows]
    names = [printable(flagged(name, row)) for name, row in zip(names, rows, strict=True)]
    canvas.name_points(panel, {n: (r.wire, r.exchange) for n, r in zip(names, rows, strict=True)})
    canvas.key(panel, 0.5, 6)
    return figure
