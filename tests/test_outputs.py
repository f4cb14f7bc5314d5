"""What commands write for their users: whole or not at all, and never over a run."""

import json
import os
import resource
import shutil
import subprocess

import pytest
from runs import BOARD, measurement, saved
from support import KEMRIG, ROOT, environment, kemrig

from kemrig.core.errors import UsageError
from kemrig.reporting import outputs

QUICK_TEST = ("test", "ntrulpr653", "--variant", "ref", "-p", "native")


@pytest.fixture
def stored(tmp_path):
    return saved(tmp_path / "run.json", measurement())


@pytest.mark.parametrize(
    "name",
    ["run.json", "new.JSON", "a.partial", "copy", "sorted", "hard", "soft", "cited", "ahead"],
)
def test_a_run_or_a_cited_file_is_refused_under_any_name(tmp_path, stored, name):
    shutil.copy(stored, tmp_path / "copy")
    again = json.dumps(json.loads(stored.read_text()), indent=2, sort_keys=True)
    (tmp_path / "sorted").write_text(again, encoding="utf-8-sig")
    (tmp_path / "hard").hardlink_to(stored)
    (tmp_path / "soft").symlink_to("copy")
    (tmp_path / "ahead").symlink_to("later.partial")
    shutil.copy(ROOT / "results" / "cited" / "ntru-avx2.csv", tmp_path / "cited")
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.exists()}
    with pytest.raises(UsageError, match="never overwritten"):
        outputs.write(tmp_path / name, b"report")
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir() if path.exists()}


@pytest.mark.parametrize(
    ("name", "message"), [(".", "directory"), ("run.json/r.md", "is a file"), ("loop", "loop")]
)
def test_a_place_that_cannot_be_written_is_refused(tmp_path, stored, name, message):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(UsageError, match=message):
        outputs.check(tmp_path / name)


@pytest.mark.parametrize(
    "command",
    [
        (*QUICK_TEST, "--junit", "run.json"),
        ("profile", "ntrulpr653", "--output", "run.json/graphs"),
        ("calibrate", "board.json", "run.json", "--plot", "link.svg"),
    ],
)
def test_commands_refuse_before_they_work(tmp_path, stored, command):
    saved(tmp_path / "board.json", measurement(on=BOARD))
    (tmp_path / "link.svg").symlink_to(stored)
    before = stored.read_bytes()
    build = {"KEMRIG_BUILD_DIR": str(tmp_path / "build")}
    assert not kemrig(*command, cwd=tmp_path, status=2, env=build).stdout
    assert stored.read_bytes() == before
    assert not (tmp_path / "build").exists()


def test_a_link_stays_a_link_and_a_file_keeps_its_permissions(tmp_path):
    (report := tmp_path / "report.md").write_text("old")
    report.chmod(0o660)
    (link := tmp_path / "link.md").symlink_to("report.md")
    outputs.write(link, b"new")
    assert (link.is_symlink(), report.read_text()) == (True, "new")
    assert report.stat().st_mode & 0o777 == 0o660


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        outputs.write(pipe, b"report")
        assert (reader.read(), pipe.is_fifo()) == (b"report", True)


def test_standard_output_is_appended_to(tmp_path, stored):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        command = [*KEMRIG, "report", stored, "--output", "/dev/stdout"]
        subprocess.run(command, stdout=stream, env=environment(), check=True)
    assert log.read_text().startswith("earlier\n# KEM benchmarks")


def test_a_write_that_runs_out_of_room_leaves_the_old_report(tmp_path, stored):
    (report := tmp_path / "report.md").write_text("old")
    done = subprocess.run(
        [*KEMRIG, "report", stored, "--output", report],
        env=environment(PYTHONDONTWRITEBYTECODE="1"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, report.read_text()) == (1, "old")
    assert done.stderr.startswith(f"kemrig: cannot write {report}")
    assert sorted(tmp_path.iterdir()) == [report, stored]


def test_an_empty_shard_is_no_pass(tmp_path):
    done = kemrig(*QUICK_TEST, "--shard", "2/2", "--junit", "a/b.xml", cwd=tmp_path, status=2)
    assert "is empty" in done.stderr
    assert "<failure" in (tmp_path / "a" / "b.xml").read_text()
