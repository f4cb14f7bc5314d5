"""Signing time is a distribution, which every build samples on the same inputs."""

import csv
import json
import logging
import shutil
import time
from types import SimpleNamespace

import numpy as np
import pytest
import toy_sign
from in_process import kemrig as command
from sshd import needs_sshd, sshd
from support import ROOT, needs

import kemrig
from kemrig.api.calls import timeout_of
from kemrig.platforms.cortex_m.base import EmulatedM4
from kemrig.runner import progress
from kemrig.runner.protocol import Runner
from kemrig.runs import paired, same_inputs, store
from kemrig.runs.statistics import summarise
from tools import summary

EMULATED = {"platforms": "emu-a72", "opts": "O1"}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The toy as it is, with each try made a little longer, and with other retries."""
    workspace, paths = tmp_path_factory.mktemp("signing"), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
        for name, switches in {"old": [], "slower": ["WORK 1020"], "other": []}.items():
            source = toy_sign.write(workspace, "ref", *switches) / "sign.c"
            if name == "other":
                source.write_text(source.read_text().replace("mix(0, sk", "mix(1, sk"))
            paths[name] = workspace / f"{name}.json"
            kemrig.bench("toy", workspace=workspace, output=paths[name], hashing=False, **EMULATED)
    return paths


def signing(path):
    return next(t for t in store.load(path).measurements[0].timings if t.operation == "sign")


def test_a_distribution_has_its_mean_interval_median_and_95th_percentile(runs):
    row = kemrig.load(runs["old"]).query("operation == 'sign'").iloc[0]
    timing = signing(runs["old"])
    times = np.array(timing.rounds[0]) - timing.overhead
    assert row.samples == len(times) == 64
    assert row["mean"] == pytest.approx(times.mean())
    assert row["median"] == pytest.approx(np.median(times), abs=0.5)
    assert row.p95 == pytest.approx(np.quantile(times, 0.95))
    assert row.mean_high - row["mean"] == pytest.approx(1.998 * times.std(ddof=1) / 8, rel=1e-3)
    assert row.p95 > 2 * row["median"]


def test_a_share_of_signing_is_of_several_inputs(tmp_path, monkeypatch):
    """The toy draws its random bytes once, so their time is the share times the mean."""
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
    drawing = []
    for seed in ("0", "1", "2"):  # each retries otherwise
        source = toy_sign.write(tmp_path, "ref") / "sign.c"
        source.write_text(source.read_text().replace("mix(0, sk", f"mix({seed}, sk"))
        path = tmp_path / f"{seed}.json"
        kemrig.bench("toy", workspace=tmp_path, output=path, iterations=8, **EMULATED)
        share = store.load(path).measurements[0].shares["sign"]["randombytes"]
        drawing.append(share * summarise(signing(path)).mean)
    assert max(drawing) < 1.1 * min(drawing)


def test_a_regression_far_inside_the_means_interval_shows(runs):
    assert summarise(signing(runs["old"])).spread > 0.15
    found = kemrig.compare(runs["old"], runs["slower"])
    change = found.changes.query("operation == 'sign'").iloc[0]
    assert (change.verdict, found.exit_status) == ("regression", 1)
    assert 1.02 < change.ratio < 1.045 and "Regression beyond 2%" in found.markdown
    assert kemrig.compare(runs["old"], runs["slower"], threshold=5)


def test_other_retries_are_neither_a_regression_nor_a_pass(runs):
    for pair in (("old", "other"), ("other", "old")):
        found = kemrig.compare(*(runs[name] for name in pair))
        assert found.exit_status == 2 and "do not retry alike" in found.markdown


def test_3_percent_shows_through_retries_and_a_machines_noise():
    rng = np.random.default_rng(1)
    tries = rng.geometric(0.23, 16)

    def timed(factor):
        noise = rng.normal(1, 0.004, (12, 16)) + 20 * (rng.random((12, 16)) < 0.05)
        rounds = (100_000 * factor * tries * noise).astype(int).tolist()
        return store.Timing(
            operation="sign", kind="operation", rounds=rounds, overhead=0, by_input=True
        )

    old, same, slower = timed(1), timed(1), timed(1.03)
    assert paired.ratio(old, slower).regressed(0.02)
    assert paired.ratio(old, same).is_settled(0.02) and not paired.ratio(old, same).regressed(0.02)
    assert same_inputs.uncertainty(old, slower, 0.001) < 1.01


def test_reports_give_the_distribution_the_sizes_and_pqm4s_sections(runs):
    text = command("report", runs["old"], "--format", "md").stdout
    for wanted in ("cycles, mean", "95% interval of the mean", "95th percentile", "signature"):
        assert wanted in text
    lines = list(
        csv.reader(command("report", runs["old"], "--format", "pqm4-csv").stdout.splitlines())
    )
    start = next(n for n, line in enumerate(lines) if line[0] == "Signature Schemes")
    assert lines[start + 1][5] == "Sign [cycles] (mean)"
    assert lines[start + 2][0] == "toy (64 executions)"
    assert int(lines[start + 2][5]) == round(summarise(signing(runs["old"])).mean)


def test_the_summary_and_the_plots_keep_signatures_apart(runs, tmp_path):
    (tmp_path / "runs").mkdir()
    shutil.copy(runs["old"], tmp_path / "runs")
    summary.write(tmp_path)
    page = (tmp_path / "README.md").read_text()
    assert "## Signatures: other people's code" in page and "sign 95th percentile" in page
    kemrig.report(runs["old"], plots=tmp_path / "plots")
    assert (tmp_path / "plots/sign-variants-emu-a72.svg").exists()


def test_cited_figures_may_be_of_signatures(runs, tmp_path):
    cited = tmp_path / "cited.csv"
    cited.write_text(
        "scheme,operation,value,cpu,source\ntoy,Signing,123456,Cortex-A72,A paper\n"
        "toy,verify,7890,Cortex-A72,A paper\n"
    )
    text = command(
        "report", runs["old"], "--cited", cited, "--format", "md", "--table", "operations"
    ).stdout
    (line,) = (line for line in text.splitlines() if "published" in line)
    assert "123,456" in line and "7,890" in line


@needs("gcc")
def test_variants_on_a_real_machine_share_their_inputs(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
    toy_sign.write(tmp_path, "ref")
    toy_sign.write(tmp_path, "twin")
    path = tmp_path / "run.json"
    options = {"platforms": "native", "opts": "O1", "iterations": 40, "hashing": False}
    kemrig.bench("toy", workspace=tmp_path, output=path, **options)
    for measurement in store.load(path).measurements:
        for timing in measurement.timings:
            assert timing.by_input and len(timing.rounds) >= 3 and len(timing.rounds[0]) == 40


@needs_sshd
def test_a_board_checks_and_times_it(tmp_path):
    toy_sign.write(tmp_path, "ref")
    with sshd(tmp_path / "server") as server:
        (tmp_path / "hosts").mkdir()
        host = f'host = "board"\nssh_config = "{server.config}"\ncounter = "clock"\n'
        (tmp_path / "hosts/board.toml").write_text(host)
        selected = ("toy", "-p", "board", "-o", "O1")
        command("test", *selected, "--check=rejection", cwd=tmp_path)
        rows = json.loads(command("speed", *selected, "-i", 8, "--json", cwd=tmp_path).stdout)
    assert [(row["operation"], row["samples"]) for row in rows] == [
        (name, 8) for name in ("keypair", "sign", "verify")
    ]


@pytest.mark.parametrize(
    ("primitive", "given", "allowed"),
    [("sign", None, 7200), ("sign", 120, 120), ("kem", None, 120)],
)
def test_only_the_default_timeout_of_a_signature_is_stretched(primitive, given, allowed):
    variant = SimpleNamespace(primitive=primitive)
    assert Runner.of(variant, EmulatedM4(), None, timeout_of(given)).timeout == allowed


def test_a_long_execution_shows_its_progress(monkeypatch, caplog):
    monkeypatch.setattr(progress, "INTERVAL", 0.01)
    with caplog.at_level(logging.INFO, "kemrig"), progress.reported("toy/ref on emu-m4: sign"):
        deadline = time.monotonic() + 60
        while not caplog.records and time.monotonic() < deadline:
            time.sleep(0.01)
    assert "toy/ref on emu-m4: sign, " in caplog.text
