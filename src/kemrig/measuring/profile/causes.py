"""Which functions account for the difference between two builds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kemrig.measuring.profile import take_together
from kemrig.measuring.profile.merging import Cost, Folded, Pair, merge
from kemrig.measuring.profile.tree import REMAINDER, Profile
from kemrig.measuring.request import Request
from kemrig.plan import Cell
from kemrig.platforms.cortex_m.base import BareBoard, EmulatedM4
from kemrig.runs.grouping import grouped

OTHERS = "(all others)"
MOST_CAUSES = 8
LEAST_PART = 0.02  # of all that the functions gained and lost


@dataclass(frozen=True)
class Cause:
    """A function's own cost over all its callers, without the functions that it calls."""

    function: str
    old: Cost
    new: Cost
    folded: Sequence[Folded] = ()  # the dearest first

    @property
    def change(self) -> int:
        return self.new.time - self.old.time


@dataclass(frozen=True)
class Difference:
    """One operation in two profiles."""

    old: Profile
    new: Profile
    tree: Pair

    @property
    def operation(self) -> str:
        return self.tree.name

    @property
    def rough(self) -> bool:
        """It comes from hooks, which disturb what they time and count no instructions."""
        return not self.new.emulated

    @property
    def causes(self) -> list[Cause]:
        return causes_in(self.tree)


def explain(old: Cell, new: Cell, names: Sequence[str], request: Request) -> list[Difference]:
    """A difference for each named operation or kernel, or else for all operations.

    The cells share an open platform. A microcontroller takes no profiles, so the emulator stands
    in for it."""
    if isinstance(new.platform, BareBoard):
        emulator = EmulatedM4()
        old, new = _moved_to(emulator, old), _moved_to(emulator, new)
    before, after = take_together([old, new], names, request)
    trees = zip(before.trees, after.trees, strict=True)
    return [Difference(before, after, merge(*both)) for both in trees]


def _moved_to(emulator: EmulatedM4, cell: Cell) -> Cell:
    """The same compiler and flags, with the emulator's port of the runner."""
    compiler = cell.config.compiler
    compiler = replace(compiler, variables={**compiler.variables, "BOARD": emulator.hal})
    return Cell(cell.variant, emulator, replace(cell.config, compiler=compiler))


def causes_in(tree: Pair) -> list[Cause]:
    """Those that pull the way of the whole come first. With the last row, they add up to it."""
    paths = grouped((pair for _, pair in tree.walk()), lambda pair: pair.name)
    functions = [_summed(name, pairs) for name, pairs in paths.items()]
    least = max(1, LEAST_PART * sum(abs(function.change) for function in functions))
    functions.sort(key=lambda function: -abs(function.change))
    named = [f for f in functions if abs(f.change) >= least and f.function != REMAINDER]
    named = sorted(named[:MOST_CAUSES], key=lambda cause: cause.change, reverse=tree.change >= 0)
    rest = [function for function in functions if function not in named]
    others = Cause(OTHERS, sum((f.old for f in rest), Cost()), sum((f.new for f in rest), Cost()))
    return [*named, others]


def _summed(name: str, pairs: Sequence[Pair]) -> Cause:
    times: Counter[Folded] = Counter()
    for pair in pairs:
        for inner in pair.folded:
            times[replace(inner, time=0)] += inner.time
    return Cause(
        name,
        sum((pair.old_own for pair in pairs), Cost()),
        sum((pair.new_own for pair in pairs), Cost()),
        [replace(inner, time=time) for inner, time in times.most_common()],
    )
