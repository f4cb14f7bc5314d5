"""A document of booktabs tables, each of which can be pasted into a paper on its own."""

import unicodedata
from collections.abc import Iterable, Iterator

from kemrig.reporting.table import Section, Table, printable

MOST_LINES = 48  # that fit a page, with a caption and notes

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\usepackage{booktabs,float,graphicx}
\setlength{\belowcaptionskip}{4pt}
\begin{document}"""
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"

_SPELLINGS = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*`"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"},
    **{"±": r"$\pm$", "×": r"$\times$", "†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}"},
    **{"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "\xa0": "~"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0306\u0308\u030a\u030c\u0327", "`'^~u\"rvc", strict=True)
)


def _spelling(char: str) -> str:
    if char in _SPELLINGS or char.isascii():
        return _SPELLINGS.get(char, char)
    parts = unicodedata.normalize("NFD", char)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"(U+{ord(char):04X})"  # pdflatex's default fonts lack it


def escaped(text: str) -> str:
    pieces = unicodedata.normalize("NFC", printable(text)).split("--")
    return "-{}-{}".join("".join(map(_spelling, piece)) for piece in pieces)


def _heading(text: str, align: str, span: int) -> str:
    lines = [escaped(line) for line in text.split("\n")]
    stacked = r"\\".join(rf"\strut {line}" for line in lines)
    content = rf"\shortstack[{align}]{{{stacked}}}" if len(lines) > 1 else lines[0]
    return rf"\multicolumn{{{span}}}{{{align}}}{{{content}}}" if span > 1 else content


def _tabular(table: Table, numbers: range) -> Iterator[str]:
    """An aside gets a column of its own, so that the digits line up."""
    asides = table.asides
    layout = "l" * len(table.labels) + "".join(r"r@{\ }r" if aside else "r" for aside in asides)
    headings = [_heading(label, "l", 1) for label in table.labels]
    headings += [
        _heading(c, "r", 1 + aside) for c, aside in zip(table.columns, asides, strict=True)
    ]
    yield from (rf"\begin{{tabular}}{{{layout}}}", r"\toprule")
    yield from (" & ".join(headings) + r" \\", r"\midrule")
    for number in numbers:
        line = table.lines[number]
        texts = list(line.labels)
        for cell, aside in zip(line.cells, asides, strict=True):
            texts.append(cell.text)
            if aside:
                texts.append(cell.aside)
        if table.opens_block(number) and number != numbers[0]:
            yield r"\addlinespace[2pt]"
        shape = r"\itshape " if line.cited else ""
        yield " & ".join(shape + escaped(text) for text in texts) + r" \\"
    yield from (r"\bottomrule", r"\end{tabular}}")


def _pages(table: Table) -> Iterator[range]:
    """Breaks a long table, between blocks where it can."""
    room, start = max(MOST_LINES // 2, MOST_LINES - len(table.notes)), 0
    while start + room < len(table.lines):
        end = next(filter(table.opens_block, range(start + room, start, -1)), start + room)
        yield range(start, end)
        start = end
    yield range(start, len(table.lines))


def _floats(table: Table) -> Iterator[str]:
    for page in _pages(table):
        yield r"\begin{table}[H]\centering\small"
        continued = ", continued" if page.start > 0 else ""
        yield rf"\caption{{{escaped(table.title)}{continued}.}}"
        yield _SHRINK_TO_FIT
        yield from _tabular(table, page)
        yield r"\par\smallskip\raggedright\scriptsize"
        yield from (rf"{escaped(note)}.\par" for note in table.notes)
        yield from (r"\end{table}", "")


def document(sections: Iterable[Section]) -> str:
    lines = [_PREAMBLE]
    for section in sections:
        lines += ["", rf"\section*{{{escaped(section.title)}}}", escaped(section.explanation)]
        lines.append(r"\par\nopagebreak")
        lines += (line for table in section.tables for line in _floats(table))
    return "\n".join([*lines, r"\end{document}"])
