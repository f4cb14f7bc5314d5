"""Sorts the outcomes, with the help of survivors.toml, and makes the score of them."""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from tools.mutation.generation import Mutant
from tools.mutation.running import Outcome

SURVIVORS = Path(__file__).with_name("survivors.toml")
LEAST_SCORE = 0.99
_COLUMNS = ("identical", "equivalent", "margin", "killed", "missed", "unexplained")

Labels = Mapping[tuple[str, str], str]  # by target and key: the table of SURVIVORS that has it


@dataclass(frozen=True)
class Result:
    target: str
    mutant: Mutant
    outcome: Outcome

    def __str__(self) -> str:
        return f"{self.target} {self.mutant.key} at {self.mutant.place}"


def read_labels(path: Path = SURVIVORS) -> Labels:
    listed = tomllib.loads(path.read_text())
    return {
        (entry["target"], entry["mutant"]): label
        for label in ("equivalent", "margin", "missed")
        for entry in listed.get(label, [])
    }


@dataclass(frozen=True)
class Score:
    results: Sequence[Result]  # of the mutants that compile
    labels: Labels

    def _label(self, result: Result) -> str | None:
        return self.labels.get((result.target, result.mutant.key))

    def _column(self, result: Result) -> str:
        if result.outcome.fate == "survived":
            return self._label(result) or "unexplained"
        return result.outcome.fate

    @property
    def fraction(self) -> tuple[int, int]:
        """The killed, and all that are not equivalent."""
        counts = Counter(map(self._column, self.results))
        return counts["killed"], counts["killed"] + counts["missed"] + counts["unexplained"]

    @property
    def problems(self) -> list[str]:
        problems = []
        for result in self.results:
            label, mutant = self._label(result), result.mutant
            if self._column(result) == "unexplained":
                problems.append(
                    f"{result} survived: add the check that it lacks, or list it in "
                    f"{SURVIVORS.name}\n  - {mutant.old.strip()}\n  + {mutant.new.strip()}"
                )
            elif label in ("equivalent", "missed") and result.outcome.fate == "killed":
                problems.append(
                    f"{result} is listed as {label}, but fails {result.outcome.check}: "
                    "take it off the list, or mend a false alarm"
                )
        killed, total = self.fraction
        if killed < LEAST_SCORE * total:
            problems.append(f"the score is under {LEAST_SCORE:.0%}")
        return problems

    def __str__(self) -> str:
        rows = []
        for target in [*dict.fromkeys(result.target for result in self.results), "all"]:
            counts = Counter(self._column(r) for r in self.results if target in (r.target, "all"))
            rows.append([target, counts.total(), *(counts[column] for column in _COLUMNS)])
        killers = Counter(r.outcome.check for r in self.results if r.outcome.fate == "killed")
        killed, total = self.fraction
        score = f"killed {killed} of the {total} that are not equivalent"
        if total:
            score += f": {killed / total:.1%}"
        if margins := sum(self._column(result) == "margin" for result in self.results):
            strict = killed / (total + margins)
            score += f"\nwith the {margins} that narrow a wipe's margin as missed: {strict:.1%}"
        table = tabulate(rows, ["target", "mutants", *_COLUMNS], "github")
        firsts = ", ".join(f"{check} {count}" for check, count in killers.most_common())
        return f"{table}\n\nfirst check to fail: {firsts or 'none'}\n{score}"
