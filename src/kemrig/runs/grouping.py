"""Which measurements belong together."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from kemrig.runs.store import Measurement

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, order=True)
class Place:
    """A machine and its counter. Figures from two places are never divided or pooled."""

    platform: str
    cpu: str
    board: str
    counter: str
    unit: str
    origin: str

    @classmethod
    def of(cls, m: Measurement) -> "Place":
        return cls(m.platform, m.hardware.cpu, m.hardware.board, m.counter, m.unit, m.origin)

    def __str__(self) -> str:
        return f"{self.cpu}, {self.board}; counter {self.counter}"


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
