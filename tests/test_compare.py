"""kemrig compare: its verdicts, its refusals, and its error rates in simulation."""

import numpy as np
import pytest
from runs import BOARD, measurement, run, saved, timing
from support import kemrig

from kemrig.compare import compare, failed
from kemrig.errors import UsageError

ROWS, ROUNDS, SAMPLES = 36, 24, 5


def verdicts(old, new, threshold=0.03):
    changes = compare(run(*old), run(*new), threshold)
    return {change.name: change.verdict for change in changes if change.verdict != "same"}


def noisy_run(rng, slowed=1.0):
    """Only the first row is slowed. All share an offset and a wandering drift; rounds and samples
    have noise of their own, and outliers of up to three times."""
    drift = rng.normal(0, 0.002) + np.cumsum(rng.normal(0, 0.002, (1, ROUNDS, 1)), axis=1)
    noise = rng.normal(0, 0.005, (ROWS, ROUNDS, 1)) + rng.normal(0, 0.01, (ROWS, ROUNDS, SAMPLES))
    values = 100_000 * np.exp(drift + noise)
    for shape in ((ROWS, ROUNDS, 1), (ROWS, ROUNDS, SAMPLES)):
        values *= np.where(rng.random(shape) < 0.05, rng.uniform(1.1, 3, shape), 1)
    values[0] *= slowed
    timings = [timing(f"k{n}", v.astype(int).tolist(), overhead=40) for n, v in enumerate(values)]
    return run(measurement(on=BOARD, timings=timings))


def test_at_most_1_of_100_identical_pairs_fails():
    rng = np.random.default_rng(1)
    pairs = ((noisy_run(rng), noisy_run(rng)) for _ in range(100))
    assert sum(failed(compare(old, new, 0.03), new) for old, new in pairs) <= 1


def test_at_least_95_of_100_slowdowns_of_5_percent_are_caught():
    rng = np.random.default_rng(2)
    firsts = [compare(noisy_run(rng), noisy_run(rng, 1.05), 0.03)[0] for _ in range(100)]
    assert sum(change.verdict == "regression" for change in firsts) >= 95


@pytest.mark.parametrize(
    ("rounds", "verdict"),
    [
        ([[1100], [1101], [1099]] * 4, "regression"),
        ([[900]] * 4 + [[1100]] * 4 + [[1400]] * 4, "unsure"),
        ([[1100] * 50], "unsure"),
        ([[900], [901], [899]] * 4, "better"),
    ],
)
def test_a_measured_change_counts_only_if_its_interval_excludes_1(rounds, verdict):
    old, new = (
        [measurement(on=BOARD, timings=[timing("enc", r)])] for r in ([[1000]] * 12, rounds)
    )
    assert verdicts(old, new) == {"enc": verdict}


@pytest.mark.parametrize(("unit", "verdict"), [("ticks", "unsure"), ("cycles", "regression")])
def test_a_slower_clock_is_no_regression(unit, verdict):
    def at(pace):
        timings = [timing("enc", [[1000 * pace]] * 12, overhead=10 * pace)]
        return [measurement(on=BOARD | {"unit": unit}, timings=timings)]

    assert verdicts(at(2), at(3)) == {"enc": verdict}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"stack": {"keypair": 3000, "enc": 2061, "dec": 2574}}, {"enc stack": "regression"}),
        (
            {"code": {"text": 9000, "rodata": 1400, "data": 0, "bss": 0}},
            {".rodata": "worse", "code size": "regression"},
        ),
        ({"code": {"text": 9000, "rodata": 1000, "data": 0, "bss": 8}}, {".bss": "worse"}),
        ({"stack": {"keypair": 3000, "enc": 2000}}, {"dec stack": "vanished"}),
    ],
)
def test_bytes_are_exact(change, expected):
    assert verdicts([measurement()], [measurement(**change)]) == expected


def test_compilers_meet_themselves_and_then_each_other():
    old = [measurement(), measurement(cycles=5000, cc="clang-14")]
    assert not verdicts(old, [measurement(cycles=5000, cc="clang-19"), measurement()])
    found = verdicts(old[:1], [measurement(cycles=1100, cc="zig")])
    assert (found["enc"], found["forward"]) == ("regression", "worse")
    with pytest.raises(UsageError, match="cannot tell which"):
        verdicts(old, [measurement(cc="zig")])


@pytest.mark.parametrize(
    "difference",
    [
        {"platform": "other"},
        {"unit": "ns"},
        {"origin": "estimated"},
        {"hardware": BOARD["hardware"] | {"board": "Pi 400"}},
    ],
)
def test_boards_units_and_origins_are_never_mixed(difference):
    with pytest.raises(UsageError, match="cannot compare"):
        verdicts([measurement(on=BOARD)], [measurement(on=BOARD | difference)])


def test_the_command_prints_markdown_and_sets_its_status(tmp_path):
    old = saved(tmp_path / "old.json", measurement(), measurement("neon"))
    slower = saved(tmp_path / "slower.json", measurement(cycles=1050))
    broken = saved(tmp_path / "broken.json", measurement(), failures=["neon does not build"])
    printed = " ".join(kemrig("compare", old, slower, status=1).stdout.split())
    assert "| enc | estimated cycles | 1,000 | 1,050 | 1.050 | exact |" in printed
    printed = " ".join(kemrig("compare", old, slower, "--threshold", 6).stdout.split())
    assert "| vanished | sntrup761/neon |" in printed
    assert "neon does not build" in kemrig("compare", old, broken, status=1).stdout
    kemrig("compare", old, saved(tmp_path / "pi.json", measurement(on=BOARD)), status=2)
