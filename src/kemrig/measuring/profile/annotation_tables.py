"""An annotated function as text, and as JSON."""

from collections import Counter
from collections.abc import Iterator

from tabulate import tabulate

from kemrig.emulator.results import WAITS, Tally
from kemrig.measuring.profile.annotation import Line, Listing
from kemrig.measuring.profile.tree import Profile
from kemrig.reporting.table import printable

_METHOD = "count and cycles are totals; the waits are mean cycles for one execution"
_SOURCE_WIDTH = 60
_LEAST_WAIT = 0.05


def text(profile: Profile) -> str:
    tables = (f"{_heading(profile, each)}\n{_table(each)}" for each in profile.listings)
    heading = "\n".join([profile.title, profile.setting, _METHOD, *profile.caveats])
    return "\n\n".join([heading, *tables])


def _calls(profile: Profile, listing: Listing) -> int:
    tree = next(tree for tree in profile.trees if tree.name == listing.operation)
    return sum(call.calls or 0 for _, call in tree.walk() if call.name == listing.function)


def _heading(profile: Profile, listing: Listing) -> str:
    busy: Counter[str] = Counter()
    for line in listing.lines:
        busy.update(line.tally.pipes)
    return (
        f"{listing.function} in {listing.operation}: self {listing.cycles:,} cycles, "
        f"{listing.instructions:,} instructions, calls {_calls(profile, listing):,}\n"
        f"busy cycles: {', '.join(f'{pipe} {cycles:,}' for pipe, cycles in busy.most_common())}"
    )


def _table(listing: Listing) -> str:
    causes = [each for each in WAITS if any(_wait(line.tally, each) for line in listing.lines)]
    headers = ["address", "instruction", "count", "cycles", "pipes", *causes, "source"]
    align = ["right", "left", "right", "right", "left", *("right" for _ in causes), "left"]
    return tabulate(list(_rows(listing, causes)), headers, colalign=align, disable_numparse=True)


def _rows(listing: Listing, causes: list[str]) -> Iterator[list[str]]:
    last: Line | None = None
    for line in listing.lines:
        tally = line.tally
        if last and last.tally.address + last.tally.size != tally.address:
            yield ["…"]
        repeated = last and (last.file, last.number) == (line.file, line.number)
        yield [
            *(f"{tally.address:x}", line.instruction, f"{tally.count:,}", f"{tally.cycles:,}"),
            " ".join(tally.pipes),
            *(_wait(tally, cause) for cause in causes),
            "" if repeated else _source(line),
        ]
        last = line


def _wait(tally: Tally, cause: str) -> str:
    mean = tally.waits[cause] / tally.count
    if mean < _LEAST_WAIT:
        return ""
    return f"{tally.awaited} {mean:.1f}" if cause == "operand" and tally.awaited else f"{mean:.1f}"


def _source(line: Line) -> str:
    if not (line.file and line.number):
        return "–"
    code = line.source or ""
    if len(code) > _SOURCE_WIDTH:
        code = code[: _SOURCE_WIDTH - 1] + "…"
    return printable(f"{line.file}:{line.number}  {code}")


def json_listings(profile: Profile, operation: str) -> list[dict[str, object]]:
    return [
        {
            "function": listing.function,
            "calls": _calls(profile, listing),
            "self": listing.cycles,
            "instructions": list(map(_json_line, listing.lines)),
        }
        for listing in profile.listings
        if listing.operation == operation
    ]


def _json_line(line: Line) -> dict[str, object]:
    tally = line.tally
    return {
        "address": tally.address,
        "instruction": line.instruction,
        "file": line.file,
        "line": line.number,
        "source": line.source,
        "count": tally.count,
        "cycles": tally.cycles,
        "pipes": tally.pipes,
        "waits": tally.waits,
        "awaited": tally.awaited,
    }
