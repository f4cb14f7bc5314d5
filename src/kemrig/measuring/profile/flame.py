"""A profile as a flame graph: one SVG file, with no script and no outside reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from kemrig.core.workspace import plain_name, short_digest
from kemrig.measuring.profile.tree import Call, Profile
from kemrig.reporting import outputs

WIDTH, MARGIN, ROW, CHARACTER = 1200, 10, 18, 6.7  # pixels
NARROWEST = 0.3

# ColorBrewer's YlOrBr, from which the colour-blind can read an order too.
SHADES = ("#fff7bc", "#fee391", "#fec44f", "#fe9929", "#ec7014")


def write(profile: Profile, directory: Path) -> Path:
    cell = profile.cell
    return save(svg(profile), directory, cell.variant.scheme, cell.variant.name, cell.platform.name)


def save(picture: str, directory: Path, *words: str) -> Path:
    """The name ends in a digest of the picture, so that an earlier profile is never replaced."""
    path = directory / f"{plain_name('-'.join([*words, short_digest(picture)[:8]]))}.svg"
    if not path.exists():
        outputs.write(path, picture.encode())
    return path


@dataclass(frozen=True)
class Frame:
    name: str
    size: int
    figures: str  # beside the name, where there is room
    details: str  # on hovering
    fill: str
    children: Sequence["Frame"]


def svg(profile: Profile) -> str:
    step = 100 // len(SHADES)
    return drawn(
        [profile.title, profile.setting],
        "Callers are below, and widths are times. The multiplier is busy for",
        [(f"{index * step}–{(index + 1) * step}%", shade) for index, shade in enumerate(SHADES)],
        [_frame_of(tree, max(1, tree.total), profile.counter.unit) for tree in profile.trees],
    )


def _frame_of(call: Call, whole: int, unit: str) -> Frame:
    figures = f"{call.total:,} {unit}, {call.total / whole:.1%}"
    calls = f"; calls {call.calls:,}" if call.calls else ""
    details = f"{figures}; self {call.own:,}{calls}; multiplier floor {call.usage.multiply:,}"
    shade = min(len(SHADES) - 1, len(SHADES) * call.usage.multiply // max(1, call.total))
    children = [_frame_of(child, whole, unit) for child in call.children]
    return Frame(call.name, call.total, figures, details, SHADES[shade], children)


def drawn(
    heading: Sequence[str], caption: str, legend: Sequence[tuple[str, str]], trees: Sequence[Frame]
) -> str:
    """`legend` holds labels, each with its fill."""
    title, *subtitles = heading
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", style="font: 11px monospace")
    SubElement(root, "title").text = _printable(title)
    SubElement(root, "rect", width="100%", height="100%", fill="white")
    _text(root, MARGIN, ROW, title).set("style", "font-size: 14px; font-weight: bold")
    for row, subtitle in enumerate(subtitles, 2):
        _text(root, MARGIN, row * ROW, subtitle)
    _legend(root, (len(heading) + 1) * ROW, caption, legend)
    y = (len(heading) + 2) * ROW
    for tree in trees:
        placed = list(_placed(tree, MARGIN, (WIDTH - 2 * MARGIN) / max(1, tree.size)))
        y += ROW * max((depth + 1 for depth, *_ in placed), default=0)
        for depth, x, width, frame in placed:
            _draw(root, frame, x, y - ROW * (depth + 1), width)
        y += ROW
    root.attrib |= {"width": str(WIDTH), "height": str(y), "viewBox": f"0 0 {WIDTH} {y}"}
    return tostring(root, encoding="unicode") + "\n"


def _placed(
    frame: Frame, x: float, scale: float, depth: int = 0
) -> Iterator[tuple[int, float, float, Frame]]:
    if frame.size * scale >= NARROWEST:
        yield depth, x, frame.size * scale, frame
        for child in frame.children:
            yield from _placed(child, x, scale, depth + 1)
            x += child.size * scale


def _draw(root: Element, frame: Frame, x: float, y: int, width: float) -> None:
    group = SubElement(root, "g")
    SubElement(group, "title").text = _printable(f"{frame.name}: {frame.details}")
    _box(group, x, y, width, frame.fill)
    room = int((width - 6) / CHARACTER)
    for label in (f"{frame.name} ({frame.figures})", frame.name, frame.name[: room - 1] + "…"):
        if room >= 3 and len(label) <= room:
            _text(group, x + 3, y + ROW - 5, label)
            break


def _legend(root: Element, y: int, caption: str, fills: Sequence[tuple[str, str]]) -> None:
    _text(root, MARGIN, y, caption)
    for index, (label, fill) in enumerate(fills):
        x = MARGIN + CHARACTER * (len(caption) + 1) + 64 * index
        _box(root, x, y - ROW + 5, 64, fill)
        _text(root, x + 6, y, label)


def _box(parent: Element, x: float, y: int, width: float, fill: str) -> None:
    place = {"x": f"{x:.1f}", "y": str(y), "width": f"{width:.1f}", "height": str(ROW)}
    SubElement(parent, "rect", place | {"stroke-width": "0.4"}, fill=fill, stroke="#662506")


def _text(parent: Element, x: float, y: int, words: str) -> Element:
    element = SubElement(parent, "text", x=f"{x:.1f}", y=str(y))
    element.text = _printable(words)
    return element


def _printable(words: str) -> str:
    """XML has no spelling for control characters."""
    return "".join(character if character.isprintable() else "?" for character in words)
