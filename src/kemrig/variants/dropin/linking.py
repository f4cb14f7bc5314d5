"""Chooses among compiled files as a linker would: by the symbols that the entry points reach."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import PurePath

from kemrig.variants.dropin.provided import RUNNER_FUNCTIONS
from kemrig.variants.dropin.trial import Unit


@dataclass(frozen=True)
class Choice:
    reached: list[Unit]  # from the entry points
    spare: list[Unit]  # the rest of the implementation, which other flags might call
    unresolved: set[str]


def is_program(unit: Unit) -> bool:
    """A test, a benchmark or a generator, whose work the runner does."""
    return bool(unit.defines & RUNNER_FUNCTIONS)


def _is_meant(borrowed: Unit, read: Set[str]) -> bool:
    """Not if its callers got their declarations from another header than its own, such as ours."""
    header = str(PurePath(borrowed.place).with_suffix(".h"))
    return header in read or header not in borrowed.reads


def _reach(
    roots: Sequence[Unit], wanted: Iterable[str], own: Sequence[Unit], borrowed: Sequence[Unit] = ()
) -> list[Unit]:
    """Of two units that define a symbol, the first is taken."""
    units = [*own, *borrowed]
    reached = list(roots)
    waiting = [*wanted, *(name for root in roots for name in sorted(root.uses))]
    for name in waiting:
        is_runners = name in RUNNER_FUNCTIONS or name.endswith("_randombytes")
        if is_runners or any(name in unit.defines for unit in reached):
            continue
        read = {place for unit in reached for place in unit.reads}
        definers = (unit for unit in units if name in unit.defines)
        if unit := next((u for u in definers if u not in borrowed or _is_meant(u, read)), None):
            reached.append(unit)
            waiting += sorted(unit.uses)
    return reached


def choose(
    roots: Sequence[Unit],
    wanted: Iterable[str],
    own: Sequence[Unit],
    borrowed: Sequence[Unit],
    aside: Set[str],
) -> Choice:
    """`aside` are the places of own files that count only if they are called."""
    programs = [unit for unit in own if is_program(unit)]
    included = {p for unit in own if unit not in programs for p in unit.reads - {unit.place}}
    own = [unit for unit in own if unit.place not in included]
    top = min((PurePath(unit.place).parent for unit in own), key=lambda p: len(p.parts), default="")
    test_folders = {PurePath(program.place).parent for program in programs} - {top}

    def is_aside(unit: Unit) -> bool:
        return (
            unit in programs or unit.place in aside or PurePath(unit.place).parent in test_folders
        )

    ranked = sorted(own, key=lambda unit: (is_aside(unit), unit in programs))
    reached = _reach(roots, wanted, ranked, borrowed)
    helpers = _reach(programs, [], [unit for unit in own if unit not in reached])
    defined = {name for unit in reached for name in unit.defines}
    others = [unit for unit in own if unit not in reached and not is_aside(unit)]
    # A rival definition is kept, for the linker to refuse: taking either would be a guess.
    spare = [unit for unit in others if unit not in helpers or unit.defines & defined]
    used = {name for unit in reached if not unit.errors for name in unit.uses}
    return Choice(reached, spare, used - defined)
