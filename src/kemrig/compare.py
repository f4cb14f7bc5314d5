"""Two runs, row by row: the ratio, its interval, and a verdict. docs/comparing.md explains them."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kemrig.errors import UsageError
from kemrig.report.rows import Place, grouped
from kemrig.statistics import net_rounds, summarise
from kemrig.store import Measurement, Run, Timing

FALSE_ALARMS = 0.01  # the chance that any interval of a comparison misses its true ratio
RESAMPLES = 400
FEWEST_ROUNDS = 3

Verdict = Literal["regression", "unsure", "worse", "better", "same", "vanished", "new"]
Pair = tuple[Measurement | None, Measurement | None]


@dataclass(frozen=True)
class Quantity:
    value: float
    timing: Timing | None = None  # None for bytes
    gated: bool = True


@dataclass(frozen=True)
class Change:
    old: Measurement | None
    new: Measurement | None
    name: str
    timed: bool
    before: float | None
    after: float | None
    verdict: Verdict
    ratio: float | None = None
    interval: tuple[float, float] | None = None  # None if exact, or if the rounds are too few

    @property
    def subject(self) -> Measurement:
        subject = self.new or self.old
        assert subject
        return subject


def compare(old: Run, new: Run, threshold: float) -> list[Change]:
    """`threshold` is a fraction."""
    rows = [(pair, *row) for pair in _pairs(old, new) for row in _rows(pair)]
    shared = [(before, after) for _, _, before, after in rows if before and after]
    if not shared:
        raise UsageError(
            "the two runs have no row in common", "benchmark the same variants in both"
        )
    risk = FALSE_ALARMS / max(1, sum(bool(before.timing) for before, _ in shared))
    return [_judged(*row, threshold, risk) for row in rows]


def failed(changes: Sequence[Change], new: Run) -> bool:
    """A row that was dropped is only reported, but one that was lost to a failure counts."""
    verdicts = {change.verdict for change in changes}
    return "regression" in verdicts or ("vanished" in verdicts and bool(new.failures))


def _described(m: Measurement) -> str:
    return f"{m.origin} {m.unit} on {m.platform} ({Place.of(m)})"


def _pairs(old: Run, new: Run) -> Iterator[Pair]:
    earlier, later = (grouped(run.measurements, lambda m: m.platform) for run in (old, new))
    if not earlier or not later:
        raise UsageError(f"the {'new' if earlier else 'old'} run is empty", "benchmark it again")
    shared = [(earlier[name], later[name]) for name in earlier if name in later]
    for before, after in shared or [(old.measurements, new.measurements)]:
        if {Place.of(m) for m in before} != {Place.of(m) for m in after}:
            raise UsageError(
                f"cannot compare {_described(before[0])} with {_described(after[0])}",
                "take both runs on one board, with one counter; `kemrig report` shows them apart",
            )
    for platform in earlier | later:
        yield from _matched(earlier.get(platform, []), later.get(platform, []))


def _matched(before: list[Measurement], after: list[Measurement]) -> Iterator[Pair]:
    """Each compiler meets itself. If one is left over on each side, those two meet."""
    old, new = ({str(m.compiler) for m in side} for side in (before, after))
    successor = {}
    if len(old - new) == len(new - old) == 1:
        successor = dict(zip(old - new, new - old, strict=True))
    elif old and new and not old & new:
        raise UsageError(
            f"cannot tell which of {', '.join(sorted(old))} to compare with which of "
            f"{', '.join(sorted(new))}",
            "use the same compilers in both runs, or one in each",
        )
    waiting = {(m.scheme, m.variant, str(m.compiler)): m for m in after}
    for m in before:
        compiler = successor.get(str(m.compiler), str(m.compiler))
        yield m, waiting.pop((m.scheme, m.variant, compiler), None)
    yield from ((None, m) for m in waiting.values())


def _quantities(m: Measurement | None) -> dict[str, Quantity]:
    """Work may move between stages, or between sections, and the whole be no worse."""
    if m is None:
        return {}
    found = {t.operation: Quantity(summarise(t).median, t, t.kind != "stage") for t in m.timings}
    found |= {f"{name} stack": Quantity(depth) for name, depth in m.stack.items()}
    found |= {f".{name}": Quantity(size, gated=name == "text") for name, size in m.code.items()}
    return found | ({"code size": Quantity(sum(m.code.values()))} if m.code else {})


def _rows(pair: Pair) -> Iterator[tuple[str, Quantity | None, Quantity | None]]:
    before, after = map(_quantities, pair)
    return ((name, before.get(name), after.get(name)) for name in before | after)


def _judged(
    pair: Pair,
    name: str,
    before: Quantity | None,
    after: Quantity | None,
    threshold: float,
    risk: float,
) -> Change:
    timed = any(side and side.timing for side in (before, after))
    known = (*pair, name, timed, before.value if before else None, after.value if after else None)
    if not (before and after):
        return Change(*known, "vanished" if before else "new")
    ratio = after.value / before.value if before.value else (math.inf if after.value else 1.0)
    margin = 0.0
    if before.timing and after.timing and pair[0] and pair[0].origin == "measured":
        margin = _margin(before.timing, after.timing, risk)
        if pair[0].unit != "cycles":
            margin += _change_of_pace(before.timing, after.timing)
    low, high = (
        (ratio / math.exp(margin), ratio * math.exp(margin)) if margin < 99 else (0, math.inf)
    )
    verdict: Verdict = "same"
    if ratio > 1 + threshold:
        verdict = "unsure" if low <= 1 else "regression" if after.gated else "worse"
    elif ratio < 1 / (1 + threshold) and high < 1:
        verdict = "better"
    return Change(*known, verdict, ratio, (low, high) if margin else None)


def _margin(before: Timing, after: Timing, risk: float) -> float:
    """Half the width of the interval for the ratio's logarithm."""
    rounds = min(len(before.rounds), len(after.rounds))
    least = min(summarise(before).median, summarise(after).median)
    if rounds < FEWEST_ROUNDS or not least:
        return math.inf
    rng = np.random.default_rng(0)
    error = float(np.std(_resampled(after, rng) - _resampled(before, rng)))
    # A counter cannot resolve much less than the cost of reading it.
    resolution = max(1, before.overhead, after.overhead) / least
    return _student(1 - risk / 2, 2 * (rounds - 1)) * error + math.log1p(resolution)


def _change_of_pace(before: Timing, after: Timing) -> float:
    """Time, unlike cycles, follows the clock. An empty call shows how far that moved."""
    return abs(math.log(max(1, after.overhead) / max(1, before.overhead)))


def _resampled(timing: Timing, rng: np.random.Generator) -> np.typing.NDArray[np.float64]:
    """Logarithms of medians. Rounds are drawn in runs of neighbours, which drift together."""
    medians = np.array([statistics.median(values) for values in net_rounds(timing)])
    count = len(medians)
    block = math.isqrt(count)
    starts = rng.integers(count, size=(RESAMPLES, math.ceil(count / block), 1))
    drawn = (starts + np.arange(block)).reshape(RESAMPLES, -1)[:, :count] % count
    return np.asarray(np.log(np.maximum(1, np.median(medians[drawn], axis=1))))


def _student(probability: float, freedom: int) -> float:
    """The quantile of Student's t, by the Cornish–Fisher expansion."""
    z = statistics.NormalDist().inv_cdf(probability)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
