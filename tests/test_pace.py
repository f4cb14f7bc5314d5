"""Verdicts on a machine that does not keep its pace, from made-up samples."""

import numpy as np
import pytest
from runs import BOARD, measurement, run, timing

from kemrig.runs import paired
from kemrig.runs.compare import compare
from kemrig.runs.store import Timing


def stored(build, code=1.0, machine=1.0, yardstick=True):
    def steady(name, factor):
        return timing(name, [[round(factor * value)] for value in (100_000, 100_100, 99_900)] * 4)

    timings = [steady(name, code * machine) for name in ("keypair", "enc", "dec")]
    fields = {"yardstick": steady("yardstick", machine)} if yardstick else {}
    return run(measurement(on=BOARD, timings=timings, build_id=build, **fields))


@pytest.mark.parametrize(
    ("code", "machine", "status"),
    [(1, 1, 0), (1.05, 1, 1), (1, 1.3, 2), (1.1, 1.05, 2), (1.2, 0.8, 2), (3, 1.05, 1)],
)
def test_a_change_of_pace_gets_no_verdict(code, machine, status):
    found = compare(stored("a"), stored("b", code, machine), 0.03)
    assert found.exit_status == status
    assert any("pair the runs" in doubt for doubt in found.doubts) == (status == 2)


@pytest.mark.parametrize(("build", "status"), [("a", 2), ("b", 1)])
def test_without_a_yardstick_an_unchanged_build_shows_the_pace(build, status):
    old, new = stored("a", yardstick=False), stored(build, machine=1.3, yardstick=False)
    assert compare(old, new, 0.03).exit_status == status


@pytest.mark.parametrize(("slowed", "status"), [(1, 0), (1.05, 1)])
def test_pairing_cancels_a_pace_that_swings_twofold(slowed, status):
    rng = np.random.default_rng(1)
    pace = rng.uniform(1, 2, (36, 1))

    def side(factor):
        values = 100_000 * factor * pace * rng.normal(1, 0.005, (36, 3))
        values *= np.where(rng.random(values.shape) < 0.3, 5, 1)  # pre-empted
        return run(measurement(on=BOARD, timings=[timing("enc", values.astype(int).tolist())]))

    assert compare(side(1), side(slowed), 0.03, is_paired=True).exit_status == status


@pytest.mark.parametrize(("count", "low", "high"), [(10, 0, np.inf), (12, 1, 12), (100, 34, 67)])
def test_the_paired_interval_is_the_sign_tests(count, low, high):
    before = Timing(**timing("enc", [[1]] * count))
    after = Timing(**timing("enc", [[n + 1] for n in range(count)]))
    found = paired.ratio(before, after)
    assert (found.low, found.high) == (low, high)
