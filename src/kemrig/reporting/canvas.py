"""What the plots share: colours, margins, row labels, scales and keys."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator
from matplotlib.transforms import Bbox

from kemrig.reporting.rows import Row, operation_names
from kemrig.reporting.table import Legend, printable
from kemrig.runs.grouping import grouped

# Okabe and Ito's colours, which every common kind of colour blindness tells apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
GREY, STRIPE = "#BBBBBB", "#F1F1F1"
WIDTH, ROW_HEIGHT, CHARACTER = 10, 0.19, 0.066  # inches
NOTE_WIDTH = 165  # characters


def panels(
    title: str, notes: Sequence[str], names: Sequence[str], height: float, left: float, below: float
) -> tuple[Figure, list[Axes]]:
    """A panel for each name. Margins are in inches. A layout engine would draw everything twice."""
    title = printable(title)
    lines = [line for note in notes for line in textwrap.wrap(printable(note), NOTE_WIDTH)]
    above, below = 0.65, below + 0.14 * len(lines)
    width, total = max(WIDTH, left + 6), above + height + below
    figure = Figure((width, total))
    figure.set_label(title)
    figure.text(0.01, 1 - 0.1 / total, title, size=10, weight="bold", va="top")
    figure.text(0.01, 0.06 / total, "\n".join(lines), size=7, color="#444444", va="bottom")
    box = {"left": left / width, "right": 0.975, "top": 1 - above / total, "bottom": below / total}
    axes = list(figure.subplots(1, len(names), squeeze=False, gridspec_kw=box | {"wspace": 0.2})[0])
    for panel, name in zip(axes, names, strict=True):
        panel.set_title(name)
    return figure, axes


def listing(
    title: str, legend: Legend, rows: Sequence[Row], below: float
) -> tuple[Figure, list[Axes]]:
    """A panel for each operation, with a line for each row and a stripe for every other scheme."""
    labels = [printable(f"{row.scheme} {legend.variant(row)}")[:80] for row in rows]
    left = 0.25 + CHARACTER * max(map(len, labels))
    height = ROW_HEIGHT * max(3, len(rows))
    figure, axes = panels(title, legend.notes(), operation_names(rows), height, left, below)
    for y, label in enumerate(labels):
        axes[0].text(
            -0.03, y, label, ha="right", va="center", transform=axes[0].get_yaxis_transform()
        )
    stripes = list(grouped(range(len(rows)), lambda y: rows[y].scheme).values())[1::2]
    for panel in axes:
        for stripe in stripes:
            panel.axhspan(stripe[0] - 0.5, stripe[-1] + 0.5, color=STRIPE, lw=0, zorder=0)
        panel.set_ylim(len(rows) - 0.5, -0.5)
        panel.set_yticks([])
    return figure, axes


def key(panel: Axes, height: float, columns: int) -> None:
    """The legend, centred `height` inches under a panel."""
    frame = panel.get_position().height * panel.figure.bbox.height / panel.figure.dpi
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -height / frame), ncols=columns)


def logarithmic(panel: Axes, which: str, values: Sequence[float]) -> None:
    low, high = min(values) / 1.6, max(values) * 1.6
    panel.set(**{f"{which}scale": "log", f"{which}lim": (low, high)})
    axis = panel.xaxis if which == "x" else panel.yaxis
    axis.set_major_locator(LogLocator(subs=(1,) if high > 60 * low else (1, 2, 5), numticks=12))
    axis.set_major_formatter(EngFormatter(sep=""))
    axis.set_minor_locator(NullLocator())
    axis.grid(True)


def name_points(panel: Axes, points: dict[str, tuple[float, float]]) -> None:
    """Puts each name in the first spot near its point that covers no point, name or axis."""
    centres = panel.transData.transform(list(points.values())) * 72 / panel.figure.dpi
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in centres]
    left, bottom, _, height = (length * 72 / panel.figure.dpi for length in panel.bbox.bounds)
    taken += [Bbox.from_bounds(left, bottom, 0.5, height)] * len(points)  # worse than any name
    for (name, point), (x, y) in zip(points.items(), centres, strict=True):
        width = 72 * CHARACTER * len(name)
        spots = [(dx, dy) for dy in (-4, 3, -11, 11, -19) for dx in (6, -6 - width)]
        boxes = [Bbox.from_bounds(x + dx, y + dy, width, 8) for dx, dy in spots]
        best = min(range(len(spots)), key=lambda i: boxes[i].count_overlaps(taken))
        taken.append(boxes[best])
        dx, dy = spots[best]
        offset, side = ((6, dy + 4), "left") if dx > 0 else ((-6, dy + 4), "right")
        panel.annotate(name, point, offset, textcoords="offset points", ha=side, va="center")
