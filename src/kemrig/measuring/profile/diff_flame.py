"""Two profiles as one differential flame graph."""

from collections.abc import Sequence
from pathlib import Path

from kemrig.measuring.profile import flame
from kemrig.measuring.profile.causes import Difference
from kemrig.measuring.profile.diff_tables import folded_names, heading
from kemrig.measuring.profile.merging import Pair

# ColorBrewer's RdBu, whose ends the colour-blind can tell apart.
SHADES = ("#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7", "#fddbc7", "#f4a582", "#d6604d")
LABELS = ("faster", "", "", "same", "", "", "slower")
STEPS = (0.02, 0.2, 0.6)  # of the operation's largest change; each one passed is a shade


def write(differences: Sequence[Difference], directory: Path) -> Path:
    cell = differences[0].new.cell
    return flame.save(svg(differences), directory, cell.variant.scheme, "diff", cell.platform.name)


def svg(differences: Sequence[Difference]) -> str:
    frames = []
    for difference in differences:
        largest = max(abs(pair.own_change) for _, pair in difference.tree.walk())
        frames.append(_frame_of(difference.tree, largest, difference.new.counter.unit))
    caption = "Callers are below. Widths are the slower side's times. By itself, a function is"
    return flame.drawn(
        heading(differences[0]), caption, list(zip(LABELS, SHADES, strict=True)), frames
    )


def _frame_of(pair: Pair, largest: int, unit: str) -> flame.Frame:
    """As wide as each function's slower side, so that one which became quick still shows."""
    children = [_frame_of(child, largest, unit) for child in pair.children]
    size = max(pair.old_own.time, pair.new_own.time) + sum(child.size for child in children)
    figures = f"{pair.change:+,} {unit}"
    details = f"{pair.old.time:,} → {pair.new.time:,} {unit}; self {pair.own_change:+,}"
    if pair.folded:
        details += f"; includes {folded_names(pair.folded)}"
    depth = sum(abs(pair.own_change) > step * largest for step in STEPS)
    shade = len(STEPS) + (depth if pair.own_change > 0 else -depth)
    return flame.Frame(pair.name, size, figures, details, SHADES[shade], children)
