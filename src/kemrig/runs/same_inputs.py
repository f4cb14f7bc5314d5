"""Compares two timings whose samples each have their own inputs. See docs/signatures.md.

Both sides retry equally often on the same input, so the ratio of their means is far more precise
than either mean.
"""

import math

import numpy as np

from kemrig.runs.statistics import by_input, margin_of_mean, net_rounds
from kemrig.runs.store import Timing


def on_shared_inputs(*timings: Timing) -> list[Timing]:
    """Runs differ only in how far they go along one sequence of inputs."""
    count = min(len(timing.rounds[0]) for timing in timings)
    return [
        timing.model_copy(update={"rounds": [values[:count] for values in timing.rounds]})
        for timing in timings
    ]


def as_means(timing: Timing) -> Timing:
    """With one reading for each round: the mean over the inputs, at that round's pace. The pace is
    a median, so that a few interrupted calls do not move it."""
    usual = np.maximum(1, by_input(timing))
    paces = np.median(np.array(net_rounds(timing)) / usual, axis=1)
    rounds = [[round(pace * usual.mean()) + timing.overhead] for pace in paces]
    return timing.model_copy(update={"rounds": rounds, "by_input": False, "repeats": 1})


def uncertainty(before: Timing, after: Timing, risk: float) -> float:
    """The factor by which other inputs might have given another ratio. It is large if the two do
    not retry alike, as when one draws its random bytes otherwise."""
    old, new = np.array(by_input(before)), np.array(by_input(after))
    if len(old) < 2 or not (old.all() and new.all()):
        return 1
    residues = new / new.mean() - old / old.mean()
    return math.exp(min(99, margin_of_mean(list(residues), risk)))
