"""The report's history, and the commits at which a row stepped."""

import random

import pytest
from runs import BOARD, START, measurement, run, saved, timing

import kemrig
from kemrig.reporting import history
from kemrig.reporting.collection import Collection


def sampled(cycles, noise=0.002, seed=0):
    rng = random.Random(seed)
    rounds = [[round(cycles * rng.lognormvariate(0, noise))] for _ in range(12)]
    return measurement(on=BOARD, timings=[timing("enc", rounds)])


def table_of(runs):
    collection = Collection(runs, with_history=True)
    (table,) = history.tables(collection.rows(), collection.history)
    return table


def marked(measurements):
    """The direction of each step of enc, by day."""
    runs = [run(m, day=day) for day, m in enumerate(measurements)]
    asides = ((line.labels[-1], line.cells[1].aside) for line in table_of(runs[::-1]).lines)
    return {
        int(label[:7], 16): aside[1:].split()[0] + ("?" if "?" in aside else "")
        for label, aside in asides
        if aside
    }


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([100, 100, 110, 110, 110, 90, 90], {2: "up", 5: "down"}),
        ([100, 100, 110, 120, 120], {2: "up", 3: "up"}),
        ([100, 100, 130, 100, 100], {}),
        ([100, 100, 130, 100, 120, 120], {4: "up"}),
        ([100 + n for n in range(20)], {}),
        ([100, 100, 100, 130], {3: "up?"}),
        ([130, 100, 100, 100], {1: "down?"}),
    ],
)
def test_a_measured_step_is_sudden_and_lasts(levels, expected):
    assert marked(sampled(1000 * level, seed=n) for n, level in enumerate(levels)) == expected


def test_a_noisy_run_neither_makes_a_step_nor_hides_one():
    quiet, slow, noisy = sampled(100_000), sampled(120_000), sampled(110_000, noise=0.5)
    assert marked([quiet, quiet, noisy, quiet, quiet]) == {}
    assert marked([noisy, quiet, quiet]) == {}
    assert marked([quiet, quiet, noisy, slow, slow]) == {3: "up"}


def test_an_estimate_that_moves_for_one_commit_steps_twice():
    assert marked(measurement(cycles=n) for n in (1000, 1100, 1000)) == {1: "up", 2: "down"}


def test_many_commits_and_rows_stay_short():
    def at(day):
        others = (measurement(f"v{n}", 1000 + day * (n % 2)) for n in range(20))
        return run(measurement(cycles=1000 if day < 17 else 1200), *others, day=day)

    *stepped, summary = table_of(map(at, range(40))).lines
    assert [int(line.labels[-1], 16) for line in stepped] == [0, 16, 17, 39]
    assert stepped[2].cells[1].aside == "(up 20.0%)"
    assert summary.labels == ["20 rows with no step", "0000000 to 0000027 (40)"]
    assert summary.cells[1].text == "+0.0% to +3.9%"


def test_commits_of_one_date_keep_the_order_in_which_they_were_measured():
    runs = [
        run(measurement(cycles=cycles), day=day, source={"commit": name * 40, "commit_date": START})
        for day, (name, cycles) in enumerate([("c", 1000), ("a", 2000), ("b", 2000)])
    ]
    assert [line.labels[-1][0] for line in table_of(runs).lines] == ["c", "a", "b"]


@pytest.mark.parametrize("form", ["md", "tex", "html"])
def test_a_report_has_a_history_only_for_several_commits(tmp_path, form):
    paths = [saved(tmp_path / f"{n}.json", measurement(cycles=n * 1000), day=n) for n in (1, 2)]
    assert "(up 100.0" in kemrig.report(paths, format=form)
    assert "History" not in kemrig.report(paths[0], format=form)


def test_a_signature_s_history_is_over_the_trips_that_every_commit_has():
    def signing(*trips):
        timings = [timing("sign", [list(trips)], by_input=True)]
        return measurement(sizes={"pk": 1, "sk": 1, "sig": 1}, timings=timings)

    # The last is a tenth slower than the one before, though their own means are equal.
    commits = [signing(1000, 3000), signing(1000, 3000, 2400, 2400), signing(1100, 3300)]
    lines = table_of([run(m, day=day) for day, m in enumerate(commits)]).lines
    assert [line.cells[1].value for line in lines] == [2000, 2000, 2200]
    assert "up 10.0%" in lines[2].cells[1].aside
