"""Tables for a terminal, and in Markdown."""

import re
from collections.abc import Callable, Iterable, Sequence

from tabulate import tabulate

from kemrig.reporting.table import Section, Table, printable, report_title

ASIDE_WIDTH = 7


def _grid(table: Table, style: str, escape: Callable[[str], str]) -> str:
    body = [[escape(label) for label in line.labels] for line in table.lines]
    for column in zip(*(line.cells for line in table.lines), strict=True):
        width = max(len(cell.aside) for cell in column)
        for texts, cell in zip(body, column, strict=True):
            aside = f" {cell.aside:>{max(width, ASIDE_WIDTH)}}" if width else ""
            texts.append(escape(cell.text + aside))
    align = ["left"] * len(table.labels) + ["right"] * len(table.columns)
    headings = [escape(heading) for heading in table.headings]
    return tabulate(
        body, headings, style, colalign=align, disable_numparse=True, preserve_whitespace=True
    )


def terminal(tables: Iterable[Table]) -> str:
    def one(table: Table) -> str:
        heading = "\n".join(map(printable, [table.title, *table.notes]))
        return f"{heading}\n\n{_grid(table, 'simple', printable)}"

    return "\n\n".join(map(one, tables))


def escaped(text: str) -> str:
    """For Markdown. An underscore inside a word means nothing there, so it stays bare."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def markdown_table(table: Table) -> str:
    notes = "".join(f"\n- {escaped(note)}" for note in table.notes)
    return f"**{escaped(table.title).strip()}**\n\n{_grid(table, 'pipe', escaped)}\n{notes}"


def markdown(sections: Sequence[Section]) -> str:
    blocks = [f"# {report_title(sections)}"]
    for section in sections:
        blocks += [f"## {section.title}", section.explanation, *map(markdown_table, section.tables)]
    return "\n\n".join(blocks)
