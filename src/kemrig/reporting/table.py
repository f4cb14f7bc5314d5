"""The table that every format renders, and the notes that say where its figures came from."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kemrig.primitives import DEFAULT
from kemrig.primitives.primitive import Primitive
from kemrig.reporting.rows import Figure, Kind, Row, Setup, Stamp
from kemrig.runs.grouping import grouped

THROTTLED, INCOMPLETE, STALE = "†", "‡", "(stale)"


@dataclass(frozen=True)
class TableCell:
    text: str
    value: float | None = None  # to sort by
    aside: str = ""


ABSENT, BLANK = TableCell("–"), TableCell("")


@dataclass(frozen=True)
class Line:
    labels: list[str]
    cells: list[TableCell]
    cited: bool = False
    block: object = None  # a rule separates lines of different blocks


@dataclass(frozen=True)
class Table:
    title: str
    notes: list[str]
    labels: list[str]
    columns: list[str]  # a heading may be broken by "\n"
    lines: list[Line]

    @property
    def headings(self) -> list[str]:
        return [*self.labels, *self.columns]

    @property
    def asides(self) -> list[bool]:
        """Whether each column has any."""
        columns = zip(*(line.cells for line in self.lines), strict=True)
        return [any(cell.aside for cell in column) for column in columns]

    def opens_block(self, number: int) -> bool:
        return number > 0 and self.lines[number].block != self.lines[number - 1].block


@dataclass(frozen=True)
class Section:
    title: str
    explanation: str
    tables: list[Table]
    primitive: Primitive = DEFAULT


def report_title(sections: Iterable[Section]) -> str:
    titles = dict.fromkeys(section.primitive.title for section in sections)
    return f"{' and '.join(titles) or DEFAULT.title} benchmarks"


def number(value: float | None, aside: str = "") -> TableCell:
    return ABSENT if value is None else TableCell(f"{round(value):,}", value, aside)


def percentage(fraction: float) -> TableCell:
    return TableCell("<0.1%" if 0 <= fraction < 0.001 else f"{fraction:.1%}", fraction)


def ratio(value: float, decimals: int = 1) -> str:
    """Below 1 it takes more decimals, to show as many digits as it would just above 1."""
    if math.isinf(value):
        return "∞"
    if 0 < value < 1:
        return f"{value:.{max(decimals, min(decimals, 2) - math.floor(math.log10(value)))}f}"
    return f"{value:.{decimals}f}"


def timing(figure: Figure | None, reference: Figure | None = None) -> TableCell:
    if figure is None:
        return ABSENT
    spread = f" ±{figure.summary.spread:.1%}" if figure.summary else ""
    speed_up = ""
    if reference and reference.value and figure.value:
        speed_up = f"({ratio(reference.value / figure.value)}×)"
    return TableCell(f"{figure.value:,.0f}{spread}", figure.value, speed_up)


def printable(text: str) -> str:
    """One line, without control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", " ", text)


def condition(stamps: Iterable[Stamp]) -> str:
    """Whether these figures can be taken at face value."""
    states = {(stamp.throttled, stamp.complete) for stamp in stamps}
    throttled = {state[0] for state in states}
    heat = "throttling unknown" if None in throttled else "not throttled"
    if True in throttled:
        heat = f"{THROTTLED} throttled"
    whole = all(complete for _, complete in states)
    return f"{heat}, {'complete' if whole else f'{INCOMPLETE} from an incomplete run'}"


def marks(stamps: Sequence[Stamp]) -> str:
    throttled, whole = any(s.throttled for s in stamps), all(s.complete for s in stamps)
    return THROTTLED * throttled + INCOMPLETE * (not whole)


def flagged(name: str, row: Row) -> str:
    return f"{name} {STALE}" if row.stale else name


def whose_primitives(row: Row) -> str:
    """Our portable variants keep to portable primitives. All other code gets our fastest."""
    if row.primitives == "kemrig" and row.portable and not row.drop_in:
        return "kemrig's C"
    return row.primitives or ABSENT.text


class Legend:
    """Names the rows of one table, and says what produced them."""

    def __init__(self, rows: Sequence[Row], *kinds: Kind) -> None:
        self.rows, self.kinds = rows, kinds
        setups = list(dict.fromkeys(row.setup for row in rows))
        self.own = [setup for setup in setups if not setup.source]
        self.citations = [setup for setup in setups if setup.source]
        self.schemes = list(dict.fromkeys(row.scheme for row in rows))
        self.headings = ["scheme", "variant"] if len(self.schemes) > 1 else ["variant"]
        if len(self.own) > 1:
            self.headings.append("compiler")
        if any(row.drop_in and row.primitives for row in rows):
            self.headings.append("primitives")

    def _figures(self, row: Row) -> list[Figure]:
        return [figure for kind in self.kinds for figure in row[kind].values()]

    def stamps(self, *rows: Row) -> list[Stamp]:
        return [figure.stamp for row in rows for figure in self._figures(row) if figure.stamp]

    def variant(self, row: Row) -> str:
        if row.cited:
            return f"{row.variant} [{self.citations.index(row.setup) + 1}]"
        return flagged(f"{row.variant} {marks(self.stamps(row))}".rstrip(), row)

    def compiler(self, setup: Setup) -> str:
        """The short name, unless two versions or sets of flags share it."""
        twins = [s for s in self.own if (s.place, s.compiler) == (setup.place, setup.compiler)]
        return setup.build if len(twins) > 1 else setup.compiler

    def line(self, row: Row, cells: list[TableCell], *more: str, block: object = None) -> Line:
        known = {"scheme": row.scheme, "variant": self.variant(row)}
        known["compiler"] = self.compiler(row.setup)
        known["primitives"] = whose_primitives(row)
        labels = [known[heading] for heading in self.headings]
        return Line([*labels, *more], cells, row.cited, block or row.scheme)

    def title(self, what: str, unit: str = "", origin: str = "") -> str:
        place = (self.own or self.citations)[0].place
        origin = (origin or place.origin) if self.own else "cited"
        figures = f"{origin} {unit or place.unit}"
        joined = " and cited ones" if self.own and self.citations else ""
        name = what[:1].upper() + what[1:] or f"{self.rows[0].primitive.title}s"
        if len(self.schemes) == 1:
            name = f"{self.schemes[0]} {what}".rstrip()
        return f"{name} on {place.platform}: {figures}{joined}"

    def stale_notes(self) -> list[str]:
        return [
            f"Stale: {row.scheme}/{row.variant} with {row.setup.compiler}; {row.stale}"
            for row in dict.fromkeys(self.rows)
            if row.stale
        ]

    def notes(self) -> list[str]:
        notes = []
        places = grouped((row for row in self.rows if not row.cited), lambda row: row.setup.place)
        for place, rows in places.items():
            builds = "; ".join(dict.fromkeys(row.setup.build for row in rows))
            notes.append(f"{place}; {builds}; {condition(self.stamps(*rows))}")
        remarks_on_builds = (
            f"{row.scheme}/{row.variant}: {note.rstrip('.')}"
            for row in self.rows
            for note in row.notes
        )
        notes += dict.fromkeys(remarks_on_builds)
        notes += self.stale_notes()
        for mark, setup in enumerate(self.citations, 1):
            figures = (f for row in self.rows if row.setup == setup for f in self._figures(row))
            remarks = "".join(dict.fromkeys(f". {f.note}" for f in figures if f.note))
            where = f"{setup.place.origin} on {setup.place}; {setup.build}"
            notes.append(f"[{mark}] Cited from {setup.source}: {where}{remarks}")
        return notes

    def table(self, title: str, columns: list[str], lines: list[Line], *more: str) -> Table:
        return Table(title, self.notes(), [*self.headings, *more], columns, lines)


def by_place(rows: Sequence[Row], kind: Kind) -> list[list[Row]]:
    """The rows that have this kind of figure, in the groups that share a table. A cited row joins
    each machine with its CPU and unit; those left over are grouped by CPU."""
    rows = [row for row in rows if row[kind]]
    groups, joined = [], set()
    for place in sorted({row.setup.place for row in rows if not row.cited}):
        guests = {
            row
            for row in rows
            if row.cited
            and (kind == "stack" or row.setup.place.unit == place.unit)
            and re.search(rf"(?i)(?<!\w){re.escape(row.setup.place.cpu)}(?!\w)", place.cpu)
        }
        groups.append([r for r in rows if (r in guests if r.cited else r.setup.place == place)])
        joined |= guests
    alone = (row for row in rows if row.cited and row not in joined)
    apart = grouped(alone, lambda row: (row.setup.place.cpu, row.setup.place.unit))
    return groups + [apart[key] for key in sorted(apart)]


def by_scheme(rows: Sequence[Row], kind: Kind) -> list[list[Row]]:
    places = by_place(rows, kind)
    return [group for place in places for group in grouped(place, lambda r: r.scheme).values()]
