"""Two builds' call trees as one, although they name and inline their functions differently."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from kemrig.measuring.profile.tree import REMAINDER, Call, joined

Side = Literal["old", "new"]

_CLONE = re.compile(r"\.(constprop|part|isra|cold|lto_priv|localalias|llvm|specialized|\d+)\b.*")
_NAMESPACE = re.compile(r"^(PQCLEAN|pqcrystals)_[^_]+_(90s_)?[^_]+_")


@dataclass(frozen=True)
class Cost:
    time: int = 0
    instructions: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.time + other.time, self.instructions + other.instructions)


@dataclass(frozen=True)
class Folded:
    """A function that is counted in its caller, since the other side has no such calls of it."""

    name: str
    side: Side
    time: int


@dataclass(frozen=True)
class Pair:
    """One path of calls on both sides. What is `own` includes the folded functions."""

    name: str
    old_calls: int | None
    new_calls: int | None
    old_own: Cost
    new_own: Cost
    children: Sequence["Pair"] = field(default_factory=list)
    folded: Sequence[Folded] = field(default_factory=list)

    @cached_property
    def old(self) -> Cost:
        return sum((child.old for child in self.children), self.old_own)

    @cached_property
    def new(self) -> Cost:
        return sum((child.new for child in self.children), self.new_own)

    @property
    def change(self) -> int:
        return self.new.time - self.old.time

    @property
    def own_change(self) -> int:
        return self.new_own.time - self.old_own.time

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Pair"]]:
        yield depth, self
        for child in self.children:
            yield from child.walk(depth + 1)

    def pruned(self, least: float) -> "Pair":
        """With the calls that take less than `least` on both sides moved to remainders."""
        kept, rest = [], []
        for child in self.children:
            if max(child.old.time, child.new.time) >= least and child.name != REMAINDER:
                kept.append(child.pruned(least))
            else:
                rest.append(child)
        if rest:
            whole = Pair(REMAINDER, None, None, Cost(), Cost(), rest)
            kept.append(Pair(REMAINDER, None, None, whole.old, whole.new))
        return replace(self, children=kept)


def merge(old: Call, new: Call) -> Pair:
    """Each side keeps its total."""
    old, new = (_renamed(tree, lambda name: _CLONE.sub("", name)) for tree in (old, new))
    shared = _names([old]) & _names([new])

    def without_namespace(name: str) -> str:
        return name if name in shared else _NAMESPACE.sub("", name)

    return _paired(_renamed(old, without_namespace), _renamed(new, without_namespace))


def _renamed(call: Call, rename: Callable[[str], str]) -> Call:
    """A function takes in its own clones and parts, where it calls them."""
    children = joined(_renamed(child, rename) for child in call.children)
    call = replace(call, name=rename(call.name), children=children)
    return _inlining(call, {call.name})


def _inlining(caller: Call, names: set[str]) -> Call:
    """The caller, had the compiler inlined its direct calls of these functions."""
    own, usage = caller.own, caller.own_usage
    children: list[Call] = []
    for child in caller.children:
        if child.name in names:
            own, usage = own + child.own, usage + child.own_usage
            children += child.children
        else:
            children.append(child)
    return Call(caller.name, caller.calls, own, joined(children), usage)


def _names(calls: Iterable[Call]) -> set[str]:
    return {inner.name for call in calls for _, inner in call.walk()}


def _paired(old: Call, new: Call) -> Pair:
    folded: list[Folded] = []
    while True:
        names = _unmatched(old, new)
        if not names:
            twins = {child.name: child for child in old.children}
            children = [_paired(twins[child.name], child) for child in new.children]
            pair = Pair(new.name, old.calls, new.calls, _own(old), _own(new), children, folded)
            names = {child.name for child in children if _is_partly_inlined(child, pair)}
            if not names:
                return pair
        folded += [Folded(c.name, "old", c.own) for c in old.children if c.name in names]
        folded += [Folded(c.name, "new", c.own) for c in new.children if c.name in names]
        old, new = _inlining(old, names), _inlining(new, names)


def _unmatched(old: Call, new: Call) -> set[str]:
    """Callees of one side alone. Those that the other side has deeper down wait their turn, since
    folding the rest may bring them level."""
    lone = {child.name for child in old.children} ^ {child.name for child in new.children}
    return (lone - (_names(old.children) & _names(new.children))) or lone


def _is_partly_inlined(callee: Pair, caller: Pair) -> bool:
    """One side makes fewer calls, and much of their time turns up in the caller."""
    if callee.old_calls == callee.new_calls or callee.own_change * caller.own_change >= 0:
        return False
    return 2 * abs(caller.own_change) >= abs(callee.own_change)


def _own(call: Call) -> Cost:
    return Cost(call.own, call.own_usage.instructions)
