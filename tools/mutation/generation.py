"""Every mutant that universalmutator's rules for C make, in an order that only a seed decides."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from universalmutator import mutator

from kemrig.core.workspace import short_digest
from tools.mutation.targets import Copy

_RULES = ["universal.rules", "c.rules", "c_like.rules"]  # what its `mutate` takes for a .c file


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    old: str
    new: str
    occurrence: int  # how many earlier lines of the file read the same

    @property
    def key(self) -> str:
        """A name that quotes no code, and that edits elsewhere in the file leave alone."""
        return f"{self.file}#{short_digest(self.old, self.new, self.occurrence)}"

    @property
    def place(self) -> str:
        pairs = enumerate(zip_longest(self.old, self.new), start=1)
        column = next(column for column, (old, new) in pairs if old != new)
        return f"{self.file}:{self.line}:{column}"

    @contextlib.contextmanager
    def planted(self, root: Path) -> Iterator[None]:
        path = root / self.file
        original = path.read_text()
        lines = original.splitlines(keepends=True)
        lines[self.line - 1] = self.new
        path.write_text("".join(lines))
        try:
            yield
        finally:
            path.write_text(original)


def _mutants_of(root: Path, file: str) -> Iterator[Mutant]:
    lines = (root / file).read_text().splitlines(keepends=True)
    with contextlib.redirect_stdout(io.StringIO()):  # it announces its rules
        made = mutator.mutants_regexp(lines, _RULES, ignorePatterns=[])
    for line, new, *_ in made:
        old = lines[line - 1]
        yield Mutant(file, line, old, new, lines[: line - 1].count(old))


def shuffled(name: str, copy: Copy, seed: int) -> list[Mutant]:
    """Sorting by digest is a uniform shuffle in which a changed line moves no other's mutants."""
    mutants = [mutant for file in copy.files for mutant in _mutants_of(copy.root, file)]
    return sorted(mutants, key=lambda mutant: short_digest(seed, name, mutant.key))
