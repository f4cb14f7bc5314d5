"""Says which lines of a variant's own files no call has run. That is a note, never a verdict."""

from collections import defaultdict
from itertools import groupby

from kemrig import emulator
from kemrig.checks.subject import Subject
from kemrig.emulator.coverage import Coverage

_MOST_RANGES = 12


def note_those_never_run(subject: Subject, coverage: Coverage) -> None:
    addresses = coverage.addresses()
    if not addresses:
        return  # the platform is not emulated
    variant = subject.cell.variant
    if variant.words("LIBRARY_KIND"):
        return  # the only lines are those of our glue
    sources = [variant.workspace.build_tree / name for name in variant.words("KEM_SOURCES")]
    headers = [path for folder in {s.parent for s in sources} for path in folder.glob("*.h")]
    ran: dict[str, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    own = {path.name for path in sources + headers}
    for file, line, extent in emulator.Symbols(coverage.image).lines(own):
        ran[file][line] |= not addresses.isdisjoint(extent)
    if ran:
        subject.note(summary(ran, None if subject.deep else _MOST_RANGES))


def summary(ran: dict[str, dict[int, bool]], most: int | None) -> str:
    """`ran` has each file's lines of code, and whether they ran."""
    ranges, missed = [], 0
    for file, lines in sorted(ran.items()):
        for did_run, group in groupby(sorted(lines), lines.get):
            if not did_run:
                first, *others = group
                missed += 1 + len(others)
                ranges.append(f"{file}:{first}-{others[-1]}" if others else f"{file}:{first}")
    total = sum(map(len, ran.values()))
    if not missed:
        return f"all {total:,} compiled lines ran"
    text = f"{missed:,} of {total:,} compiled lines never ran: {', '.join(ranges[:most])}"
    if most and len(ranges) > most:
        text += f" and {len(ranges) - most} more ranges, which --deep lists"
    return text
