"""Says which shards a report lacks."""

from collections.abc import Iterator, Mapping, Sequence

from kemrig.reporting.table import Line, Table, TableCell
from kemrig.runs.joining import Command

Lacking = Mapping[Command, Sequence[int]]  # the shards that each has

ADVICE = (
    "Name every shard's run. Shards belong together only if they had the same commit, selection "
    "and compilers."
)


def _missing(command: Command, have: Sequence[int]) -> str:
    spans = []
    for before, after in zip([0, *have], [*have, command.count + 1], strict=True):
        first, last = (f"{number}/{command.count}" for number in (before + 1, after - 1))
        if after - before == 2:
            spans.append(first)
        elif after - before > 2:
            spans.append(f"{first} to {last}")
    return ", ".join(spans)


def _commit(command: Command) -> str:
    return command.commit[:7] if command.commit else "none"


def sentences(lacking: Lacking) -> Iterator[str]:
    for command, have in lacking.items():
        at = f" at commit {_commit(command)}" if command.commit else ""
        yield f"Missing: shard {_missing(command, have)} of selection {command.plan}{at}."


def tables(lacking: Lacking) -> Iterator[Table]:
    lines = [
        Line([_commit(command), command.plan], [TableCell(_missing(command, have))])
        for command, have in lacking.items()
    ]
    if lines:
        yield Table("Missing shards", [], ["commit", "selection"], ["missing"], lines)
