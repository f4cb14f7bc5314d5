"""Brings the shards of a command together again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kemrig.runs.store import Measurement, Part, Run


@dataclass(frozen=True)
class Command:
    """What its shards have in common."""

    commit: str | None
    plan: str
    count: int


class Joined:
    """Passes runs on, one at a time. Shards come last, when all their machines are known."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = runs
        self._shards: dict[Command, list[tuple[Part, Run]]] = {}

    def __iter__(self) -> Iterator[Run]:
        for run in self._runs:
            if part := run.shard:
                command = Command(run.source.commit, part.plan, part.count)
                self._shards.setdefault(command, []).append((part, run))
            else:
                yield run
        for shards in self._shards.values():
            machines = {part.machine for part, _ in shards}
            for part, run in shards:
                if len(machines) == 1:
                    yield run
                else:
                    apart = [_kept_apart(m, part.machine) for m in run.measurements]
                    yield run.model_copy(update={"measurements": apart})

    def lacking(self) -> dict[Command, list[int]]:
        """Once the runs are read: each command that lacks a shard, with those that it has."""
        found = {
            command: sorted({part.number for part, _ in shards})
            for command, shards in self._shards.items()
        }
        return {command: have for command, have in found.items() if len(have) < command.count}


def _kept_apart(m: Measurement, machine: str) -> Measurement:
    """Two machines of one model still differ in load and clock. Naming the machine makes each a
    place of its own. An estimate is the same wherever it was made."""
    if m.origin != "measured":
        return m
    board = f"{m.hardware.board} (host {machine[:6]})"
    return m.model_copy(update={"hardware": m.hardware.model_copy(update={"board": board})})
