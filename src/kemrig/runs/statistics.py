"""Summaries of timings. Samples within a round are correlated, so intervals come from rounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kemrig.runs.store import Timing


@dataclass(frozen=True)
class Summary:
    median: float
    q1: float
    q3: float
    minimum: float
    maximum: float
    mean: float
    samples: int

    @property
    def spread(self) -> float:
        """Half the interquartile range, as a fraction of the median."""
        return (self.q3 - self.q1) / 2 / self.median if self.median else 0.0


def net_rounds(timing: Timing) -> list[list[float]]:
    """The time of one call in each reading, without the counter's overhead."""
    return [[_per_call(timing, reading) for reading in readings] for readings in timing.rounds]


def _per_call(timing: Timing, reading: int) -> float:
    net = max(0, reading - timing.overhead)
    return net if timing.repeats == 1 else net / timing.repeats  # whole counts stay whole


def summarise(timing: Timing) -> Summary:
    values = sorted(value for values in net_rounds(timing) for value in values)
    q1, median, q3 = (_quantile(values, fraction) for fraction in (0.25, 0.5, 0.75))
    return Summary(median, q1, q3, values[0], values[-1], sum(values) / len(values), len(values))


def _quantile(ordered: Sequence[float], fraction: float) -> float:
    """As numpy.quantile, which is a hundred times slower on lists this short."""
    position = fraction * (len(ordered) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return low + (high - low) * (position % 1)


def median_uncertainty(rounds: Sequence[Sequence[int]]) -> float:
    """Half the width of a 95% interval for the median, as a fraction of it. Distribution-free:
    the interval lies between two order statistics of the rounds' medians."""
    medians = np.sort([np.median(values) for values in rounds])
    outside = math.floor((len(medians) - 1.96 * math.sqrt(len(medians))) / 2) - 1
    if outside < 0:
        return math.inf
    return float((medians[-1 - outside] - medians[outside]) / 2 / max(1, np.median(medians)))
