"""Whether the machine changed pace between two stored runs. See docs/comparing.md."""

from dataclasses import dataclass

from kemrig.runs.interval import Samples
from kemrig.runs.statistics import summarise
from kemrig.runs.store import Measurement

STEADY = 1.02  # the most that a machine may drift, and still count as the same
# Contention slows one workload more than another. A row that grew by more than the drift to this
# power, and by a half besides, did not grow through the machine alone.
SENSITIVITY, BEYOND_DOUBT = 4, 1.5


@dataclass(frozen=True)
class Pace:
    drift: float = 1  # by what factor the machine became slower, or faster; at least 1

    @property
    def changed(self) -> bool:
        return self.drift > STEADY

    def could_explain(self, growth: float) -> bool:
        return self.changed and growth < BEYOND_DOUBT * self.drift**SENSITIVITY


def between(old: Measurement, new: Measurement) -> Pace:
    """By the worst of all the evidence that the two have."""
    ratios = [1.0, _of_unchanged_code(old, new)]
    if old.yardstick and new.yardstick:
        before, after = summarise(old.yardstick), summarise(new.yardstick)
        ratios.append(after.median / before.median if before.median and after.median else 1)
    elif old.unit != "cycles" and old.hardware.clock_mhz and new.hardware.clock_mhz:
        ratios.append(old.hardware.clock_mhz / new.hardware.clock_mhz)
    return Pace(max(max(ratios), 1 / min(ratios)))


def _of_unchanged_code(old: Measurement, new: Measurement) -> float:
    """One build is its own yardstick: this is how far all its operations moved together."""
    if old.build_id != new.build_id:
        return 1
    before, after = (
        {t.operation: summarise(t).median for t in m.timings if t.kind == "operation"}
        for m in (old, new)
    )
    ratios = [after[name] / before[name] for name in before if before[name] and after.get(name)]
    if len(ratios) < 3 or min(ratios) <= 1 <= max(ratios):
        return 1
    return max(ratios) if min(ratios) > STEADY else min(ratios, key=lambda r: abs(r - 1))


def was_crowded(before: Samples, after: Samples, threshold: float) -> bool:
    """Whether a row's samples scattered upwards while its best held. Slower code would have
    slowed them all. Runs without a yardstick show contention in no other way."""
    old, new = before.summary, after.summary
    held = new.minimum <= old.median * (1 + threshold)
    return held and new.spread > old.spread + (STEADY - 1)
