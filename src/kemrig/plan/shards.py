"""Divides the cells of one command among several jobs."""

import contextlib
import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kemrig.core.errors import UsageError
from kemrig.core.workspace import short_digest
from kemrig.plan.cells import Cell
from kemrig.runs.store import Part

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@dataclass(frozen=True)
class Shard:
    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", str(text))
        if not (match and 1 <= int(match[1]) <= int(match[2])):
            raise UsageError(f"--shard {text} is not K/N", "write 1/4 to 4/4 for four parts")
        return cls(int(match[1]), int(match[2]))

    def of(self, cells: Sequence[Cell]) -> list[Cell]:
        """Neighbours cost about the same, so dealing them out evens the work."""
        return list(cells[self.number - 1 :: self.count])

    def empty(self) -> UsageError:
        return UsageError(
            f"--shard {self.number}/{self.count} is empty: "
            "the selection has fewer builds than parts",
            "use fewer parts, or select more",
        )

    def record(self, cells: Sequence[Cell]) -> Part | None:
        """What lets a report join its run to the others. `cells` are those of all the shards."""
        if self.count == 1:
            return None
        plan = short_digest(*((str(cell), cell.config.cflags) for cell in cells))
        return Part(number=self.number, count=self.count, plan=plan, machine=_this_machine())


def _this_machine() -> str:
    """A CI service's machines may share a name, as well as a model."""
    boot = ""
    with contextlib.suppress(OSError):  # only Linux has it
        boot = _BOOT_ID.read_text()
    return short_digest(socket.gethostname(), boot)
