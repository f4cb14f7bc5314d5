"""kemrig calibrate."""

import re

import pytest
from runs import BOARD, measurement, saved, timing
from support import kemrig


@pytest.fixture
def runs(tmp_path):
    board = (measurement(on=BOARD), measurement("only-there", on=BOARD))
    return saved(tmp_path / "board.json", *board), saved(
        tmp_path / "a72.json", measurement(cycles=900)
    )


def test_each_timing_gets_its_error_and_the_unpaired_are_named(runs, tmp_path):
    page = kemrig("calibrate", *runs, "--plot", tmp_path / "errors.png").stdout
    assert re.search(r"sntrup761/ref enc, gcc-12 -O3 *\| +1,000 \| +900 \| +-10\.0% \|", page)
    assert re.search(r"operations on pi4 *\| +3 \| +10\.0% \| +-10\.0% \|", page)
    assert "Left out sntrup761/only-there" in page
    assert (tmp_path / "errors.png").read_bytes().startswith(b"\x89PNG")


def test_signing_is_paired_by_its_mean_over_the_inputs_that_both_have(tmp_path):
    def signing(name, cycles, **where):
        timings = [timing("sign", [cycles], by_input=True)]
        sizes = {"pk": 24, "sk": 40, "sig": 48}
        return saved(tmp_path / name, measurement(timings=timings, sizes=sizes, **where))

    board = signing("board.json", [1000, 1000, 4000, 9000, 9000], on=BOARD)
    page = kemrig("calibrate", board, signing("a72.json", [900, 900, 3600])).stdout
    assert re.search(r"sign, gcc-12 -O3 *\| +2,000 \| +1,800 \| +-10\.0% \|", page)


def test_an_estimate_cannot_stand_in_for_a_board(runs):
    _, model = runs
    assert "holds no measured cycles" in kemrig("calibrate", model, model, status=2).stderr


@pytest.mark.parametrize("change", [{"source_hash": "1"}, {"cc": "clang-19"}])
def test_other_code_is_not_paired(runs, tmp_path, change):
    other = saved(tmp_path / "other.json", measurement(**change))
    assert "no build in common" in kemrig("calibrate", runs[0], other, status=2).stderr
