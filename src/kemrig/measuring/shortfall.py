"""Keeps account of the cells that gave no figure, so that the others can go on."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from kemrig.core.errors import DoesNotFit, KemrigError, TargetError
from kemrig.plan import Cell, Skip, platform_failure
from kemrig.runner import counters
from kemrig.runner.protocol import RunnerFailed
from kemrig.runs.store import Gap


@dataclass
class Shortfall:
    """What gave no figure, and why."""

    errors: list[KemrigError] = field(default_factory=list)
    failed: list[Gap] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    dropped: list[Cell] = field(default_factory=list)  # too large as a whole
    interrupted: bool = False  # a platform was lost, so the same command may yet do better

    def extend(self, other: "Shortfall") -> None:
        self.errors += other.errors
        self.failed += other.failed
        self.skips += other.skips
        self.dropped += other.dropped
        self.interrupted |= other.interrupted

    def fail(self, cell: Cell, error: KemrigError) -> None:
        self.failed.append(cell.failure(error.cause))
        if isinstance(error, TargetError):  # others name their variant already
            error = cell.blamed(error)
        self.errors.append(error)

    def lose_platform(self, cells: list[Cell], error: TargetError) -> None:
        self.errors.append(error)
        for cell in cells:
            gap = platform_failure(cell.platform, cell.variant.scheme, error)
            if gap not in self.failed:
                self.failed.append(gap)
        if not isinstance(error, counters.CounterUnavailable):  # which would be refused again
            self.interrupted = True

    def holds(self, cell: Cell) -> bool:
        return cell in self.dropped or any(gap == cell.failure(gap.reason) for gap in self.failed)


@contextlib.contextmanager
def costing_only(cell: Cell, shortfall: Shortfall) -> Iterator[None]:
    """Notes a cell's own failure, and goes on. That of its platform passes through."""
    try:
        yield
    except DoesNotFit as error:
        shortfall.skips.append(cell.too_large(error.cause))
        shortfall.dropped.append(cell)
    except KemrigError as error:
        if isinstance(error, TargetError) and not isinstance(error, RunnerFailed):
            raise
        shortfall.fail(cell, error)
