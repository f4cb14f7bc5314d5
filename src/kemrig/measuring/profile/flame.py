"""A profile as a flame graph: one SVG file, with no script and no outside reference."""

from collections.abc import Iterator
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
    """The name ends in a digest of the picture, so that an earlier profile is never replaced."""
    cell, picture = profile.cell, svg(profile)
    parts = (cell.variant.scheme, cell.variant.name, cell.platform.name, short_digest(picture)[:8])
    path = directory / f"{plain_name('-'.join(parts))}.svg"
    if not path.exists():
        outputs.write(path, picture.encode())
    return path


def svg(profile: Profile) -> str:
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", style="font: 11px monospace")
    SubElement(root, "title").text = _printable(profile.title)
    SubElement(root, "rect", width="100%", height="100%", fill="white")
    _text(root, MARGIN, ROW, profile.title).set("style", "font-size: 14px; font-weight: bold")
    _text(root, MARGIN, 2 * ROW, profile.setting)
    _legend(root, 3 * ROW)
    y = 4 * ROW
    for tree in profile.trees:
        frames = list(_frames(tree, MARGIN, (WIDTH - 2 * MARGIN) / max(1, tree.total)))
        y += ROW * max((depth + 1 for depth, *_ in frames), default=0)
        for depth, x, width, call in frames:
            figures = f"{call.total:,} {profile.counter.unit}, {call.total / tree.total:.1%}"
            _frame(root, call, figures, x, y - ROW * (depth + 1), width)
        y += ROW
    root.attrib |= {"width": str(WIDTH), "height": str(y), "viewBox": f"0 0 {WIDTH} {y}"}
    return tostring(root, encoding="unicode") + "\n"


def _frames(
    call: Call, x: float, scale: float, depth: int = 0
) -> Iterator[tuple[int, float, float, Call]]:
    if call.total * scale >= NARROWEST:
        yield depth, x, call.total * scale, call
        for child in call.children:
            yield from _frames(child, x, scale, depth + 1)
            x += child.total * scale


def _frame(root: Element, call: Call, figures: str, x: float, y: int, width: float) -> None:
    group = SubElement(root, "g")
    calls = f"; calls {call.calls:,}" if call.calls else ""
    details = f"{figures}; self {call.own:,}{calls}; multiplier floor {call.usage.multiply:,}"
    SubElement(group, "title").text = _printable(f"{call.name}: {details}")
    shade = min(len(SHADES) - 1, len(SHADES) * call.usage.multiply // call.total)
    _box(group, x, y, width, SHADES[shade])
    room = int((width - 6) / CHARACTER)
    for label in (f"{call.name} ({figures})", call.name, call.name[: room - 1] + "…"):
        if room >= 3 and len(label) <= room:
            _text(group, x + 3, y + ROW - 5, label)
            break


def _legend(root: Element, y: int) -> None:
    caption = "Callers are below, and widths are times. The multiplier is busy for"
    _text(root, MARGIN, y, caption)
    step = 100 // len(SHADES)
    for index, shade in enumerate(SHADES):
        x = MARGIN + CHARACTER * (len(caption) + 1) + 64 * index
        _box(root, x, y - ROW + 5, 64, shade)
        _text(root, x + 6, y, f"{index * step}–{(index + 1) * step}%")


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
