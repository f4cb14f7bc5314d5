"""What the checks said of a cell, and how much that amounts to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from kemrig.plan import Cell, Skip

Status = Literal["pass", "fail", "skip", "waived"]
Headline = Literal["pass", "fail", "skip", "waived", "unconfirmed"]

UNCONFIRMED_BYTES = "no outside answer and no second implementation has confirmed the bytes"
UNJUDGED_TIMING = "no constant-time check has judged the code"

# Each doubt, and the checks that can settle it.
_SETTLED_BY = {
    UNCONFIRMED_BYTES: ("known-answers", "reference"),
    UNJUDGED_TIMING: ("constant-time", "memcheck"),
}


@dataclass(frozen=True)
class Verdict:
    check: str
    status: Status
    seconds: float
    message: str = ""
    replay: str = ""
    waiver: str = ""  # the user's reason, if the status is waived


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    verdicts: list[Verdict]
    notes: Sequence[str] = ()
    dropped: Skip | None = None  # if the whole cell is too large
    doubts: Sequence[str] = ()  # why it is no plain pass, though nothing failed

    def having(self, status: Status) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.status == status]

    def passed(self, check: str) -> bool:
        return any(verdict.check == check for verdict in self.having("pass"))

    @property
    def status(self) -> Headline:
        if self.having("fail"):
            return "fail"
        if self.having("waived"):
            return "waived"
        if not self.having("pass"):
            return "skip"
        return "unconfirmed" if self.doubts else "pass"


def doubts_of(cell: Cell, verdicts: Sequence[Verdict]) -> list[str]:
    """Only checks that were asked for raise a doubt: `--check memory` claims nothing else."""
    if any(verdict.status == "fail" for verdict in verdicts):
        return []
    doubts = []
    for doubt, checks in _SETTLED_BY.items():
        statuses = {verdict.status for verdict in verdicts if verdict.check in checks}
        if doubt == UNJUDGED_TIMING and (cell.config.instrument or "waived" in statuses):
            continue  # a sanitized cell leaves timing to its plain twin; a finding is a judgement
        if statuses and "pass" not in statuses:
            doubts.append(doubt)
    return doubts
