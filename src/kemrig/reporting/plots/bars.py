"""A table as a bar chart: a bar for each line, and a panel for each column."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kemrig.reporting.layout import Layout
from kemrig.reporting.plots import canvas
from kemrig.reporting.plots.canvas import LINE
from kemrig.reporting.scale import Scale, brief, for_bars, for_points
from kemrig.reporting.table import Line, Table, TableCell, printable
from kemrig.runs.grouping import grouped

MOST_AXES = 6  # blocks of lines; more than this share one axis
# Dark, middling and light, so that print in grey tells them apart too.
_COLOURS = {"ours": "#0072B2", "peer": "#E69F00", "cited": "#D0D0D0"}
_NARROWEST_PANEL, _GAP, _TICKS, _VALUE = 7, 1.1, 1.7, 2.9  # ems


@dataclass(frozen=True)
class _Strip:
    """Panels side by side, which share their lines."""

    heading: str
    lines: Sequence[Line]
    names: Sequence[str]  # of the lines
    columns: Sequence[int]


def chart(table: Table, unit: str, layout: Layout) -> Figure:
    """`unit` labels the axes. Lines that differ in their first label get axes of their own."""
    em, strips = layout.font_size, _strips(table)
    left = max(canvas.width_of(name) for strip in strips for name in strip.names) + 0.8 * em
    left = min(left, 0.6 * layout.column_width)
    room = layout.column_width - left
    if room / len(table.columns) < (_NARROWEST_PANEL + _GAP) * em:
        strips = [
            _Strip(s.heading, s.lines, s.names, [column]) for s in strips for column in s.columns
        ]
    roles = [role for role in _COLOURS if any(line.role == role for line in table.lines)]
    heights = [em * (1.4 + LINE * len(strip.lines) + _TICKS) for strip in strips]
    below = em * (2.6 if len(roles) > 1 else 1.2)
    width, height = layout.column_width, sum(heights) + below
    figure, top = canvas.blank(layout, height), height
    remarks: dict[str, None] = {}
    for strip, strip_height in zip(strips, heights, strict=True):
        pitch, bottom = room / len(strip.columns), top - strip_height + _TICKS * em
        length, tall = pitch - _GAP * em, em * LINE * len(strip.lines)
        figure.text(0, (bottom + tall + 3) / height, strip.heading, style="italic")
        for place, column in enumerate(strip.columns):
            x = left + place * pitch
            panel = figure.add_axes((x / width, bottom / height, length / width, tall / height))
            panel.set_title(printable(table.columns[column]))
            panel.set_yticks(range(len(strip.lines)), strip.names if place == 0 else [])
            values = [line.cells[column].value or 0 for line in strip.lines]
            is_mixed = len({line.row and line.row.scheme for line in strip.lines}) > 1
            scale = for_points(values) if is_mixed else for_bars(values)
            _draw(panel, strip.lines, column, scale, length / em, em)
            if scale.logarithmic:
                remarks["dots: logarithmic"] = None
            elif max(values) > scale.high:
                remarks["arrows: off the scale"] = None
        top -= strip_height
    if remarks:
        unit += f" ({'; '.join(remarks)})"
    centre = min(left + room / 2, width - canvas.width_of(unit) / 2) / width
    figure.text(centre, (below - 0.9 * em) / height, unit, ha="center")
    if len(roles) > 1:
        handles = [Patch(color=_COLOURS[role], label=_role_name(role, table)) for role in roles]
        figure.legend(handles=handles, loc="lower right", ncols=len(roles), borderaxespad=0.1)
    return figure


def _role_name(role: str, table: Table) -> str:
    """Beside cited figures, the axis cannot say how all were obtained."""
    if not any(line.cited for line in table.lines):
        return role
    origins = {x.row.setup.place.origin for x in table.lines if x.row and x.role == role}
    return f"{role} ({' or '.join(sorted(origins))})"


def _strips(table: Table) -> list[_Strip]:
    columns = range(len(table.columns))
    blocks = grouped(table.lines, lambda line: line.labels[0])
    if len(table.labels) > 1 and len(blocks) <= MOST_AXES:
        return [
            _Strip(canvas.label(heading), lines, [_name(x.labels[1:]) for x in lines], columns)
            for heading, lines in blocks.items()
        ]
    return [_Strip("", table.lines, [_name(line.labels) for line in table.lines], columns)]


def _name(labels: Sequence[str]) -> str:
    return canvas.label(" ".join(labels))


def _whisker(cell: TableCell) -> tuple[float, float] | None:
    """Its quartiles, in the unit of its value."""
    if not (cell.spread and cell.value and cell.figure and cell.figure.summary):
        return None
    factor, summary = cell.value / cell.figure.value, cell.figure.summary
    return factor * summary.q1, factor * summary.q3


def _draw(
    panel: Axes, lines: Sequence[Line], column: int, scale: Scale, length: float, em: float
) -> None:
    """The length is in ems. The end of the axis leaves room for the last bar's figure."""
    cells = {y: line.cells[column] for y, line in enumerate(lines)}
    values = {y: cell.value for y, cell in cells.items() if cell.value is not None}
    stretch = length / max(length - _VALUE, length / 2)
    on_the_scale = (y for y, value in values.items() if value <= scale.high)
    whiskers = {y: ends for y in on_the_scale if (ends := _whisker(cells[y]))}
    reach = max([scale.high, *(q3 for _, q3 in whiskers.values())])
    end = reach * stretch
    if scale.logarithmic:
        end = scale.low * (reach / scale.low) ** stretch
    canvas.set_axis(panel, "x", scale, end, min(5, max(2, int(length / 2.6))))
    panel.set_ylim(len(lines) - 0.5, -0.5)
    panel.tick_params(axis="y", length=0, pad=3)
    for y, value in values.items():
        cell, colour = cells[y], _COLOURS[lines[y].role]
        text, tip = (cell.text if len(cell.text) <= 5 else brief(value)), value
        if scale.logarithmic:
            panel.hlines(y, scale.low, value, canvas.STRIPE, lw=0.8, zorder=0)
            panel.plot(value, y, "o", color=colour, ms=0.45 * em)
        elif value <= scale.high:
            panel.barh(y, value, 0.72, color=colour)
        else:  # an arrow, which ends beyond every bar
            tip = reach + (end - reach) / 6
            head = {
                "head_width": 0.72,
                "head_length": tip - reach,
                "length_includes_head": True,
            }
            panel.arrow(0, y, tip, 0, width=0.2, color=colour, lw=0, **head)
        if y in whiskers:
            q1, q3 = whiskers[y]
            panel.plot([q1, q3], [y, y], color="black", lw=0.6, marker="|", ms=3, mew=0.6)
            tip = max(value, q3)  # a mean may lie beyond the upper quartile
        offset = (3.5 if scale.logarithmic else 1.5, -0.5)
        panel.annotate(text, (tip, y), offset, textcoords="offset points", va="center", size=em - 1)
