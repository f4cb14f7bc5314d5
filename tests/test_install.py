"""The installed package works anywhere."""

import os
import re
import site
import stat
import subprocess
import sys
import tomllib

import pytest
import typer
from runs import BOARD, measurement, saved
from support import ROOT, needs
from typer.testing import CliRunner

from kemrig.cli import app
from kemrig.exporting.provenance import kemrig_commit

pytestmark = pytest.mark.xdist_group("install")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def snapshot(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*")}


def files_in(directory):
    """Without what Make has built there."""
    files = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    return {file for file in files if "build" not in file.parts}


@pytest.fixture(scope="module")
def build_directory(tmp_path_factory):
    """Shared by the two installations, which saves compiling everything twice."""
    return tmp_path_factory.mktemp("build of both")


class Installation:
    """A read-only kemrig in its own environment, and an empty directory to run it in."""

    def __init__(self, directory, source, build_directory):
        self.venv, self.cwd = directory / "a venv", directory / "an empty directory"
        self.cwd.mkdir()
        (self.cwd / "build").symlink_to(build_directory)
        run(sys.executable, "-m", "venv", "--without-pip", self.venv)
        pip = [sys.executable, "-m", "pip", "--python", self.venv / "bin/python"]
        run(*pip, "install", "--no-deps", source)
        (self.package,) = self.venv.glob("lib/*/site-packages/kemrig")
        (beside,) = set(self.package.parent.iterdir()) - {self.package}
        assert beside.suffix == ".dist-info"
        (self.package.parent / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
        assert not list(self.package.rglob("*.o"))
        for path in [self.package, *self.package.rglob("*")]:
            path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
        self._before = snapshot(self.package)  # permissions do not stop root
        self.commands_run = set()

    def __call__(self, command, *arguments):
        self.commands_run.add(command)
        env = {key: value for key, value in os.environ.items() if key != "KEMRIG_BUILD_DIR"}
        return run(self.venv / "bin/kemrig", command, *arguments, cwd=self.cwd, env=env)

    def exported_readme(self):
        self("export", "ntrulpr761", "ref", "out")
        assert (self.cwd / "out/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
        return (self.cwd / "out/README.md").read_text()

    def is_untouched(self):
        assert (self.cwd / "build/tree/families").resolve() == self.package / "tree/families"
        return snapshot(self.package) == self._before


def test_every_command_works_from_a_wheel(tmp_path, build_directory):
    # This builds the source distribution, and the wheel from that.
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    origin = kemrig_commit()
    kemrig = Installation(tmp_path, next(tmp_path.glob("dist/*.whl")), build_directory)

    for folder in ("common", "crypto_kem", "families", "mk"):
        assert files_in(kemrig.package / "tree" / folder) == files_in(ROOT / folder)

    quick = ["ntrulpr761", "--variant", "neon-truncated-rader", "-p", "emu-a72"]
    table = kemrig("speed", *quick, "--variant", "ref", "-i", "1")
    assert re.search(r"^neon-truncated-rader .*×", table, re.M)
    kemrig("new", "ntrulpr761", "mine", "--from", "ref")
    assert "mine" in kemrig("list")
    assert kemrig("sources").strip() == str(kemrig.package / "tree")
    kemrig("test", "ntrulpr761", "--variant", "mine", "--check", "known-answers")
    platforms = kemrig("doctor").splitlines()[-1]
    assert "stm32f4discovery" in platforms and "nucleo-l4r5zi" in platforms
    assert "pi4" not in platforms  # an example, whose address is not the user's
    assert f"Exported from kemrig at {origin}." in kemrig.exported_readme()

    assert "rq_mul_small" in kemrig("profile", *quick, "--operation", "keypair")
    assert "misprediction" in kemrig("model", "emu-a72")
    kemrig("bench", *quick, "-i", "1", "--nohashing", "--output", "run.json")
    kemrig("compare", "run.json", "run.json")
    assert "neon-truncated-rader" in kemrig("report", "run.json", "--format", "html")
    board = saved(tmp_path / "board.json", measurement(on=BOARD))
    model = saved(tmp_path / "model.json", measurement(cycles=900))
    assert "-10.0%" in kemrig("calibrate", board, model)

    assert kemrig.commands_run == set(typer.main.get_command(app).commands)
    assert kemrig.is_untouched()


@needs("git")
def test_an_installation_from_git_knows_its_commit(tmp_path, build_directory):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a Git checkout")
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    kemrig = Installation(tmp_path, f"git+{ROOT.as_uri()}", build_directory)
    assert f"Exported from kemrig at commit `{commit}`.\n" in kemrig.exported_readme()
    assert kemrig.is_untouched()


def test_the_version_is_the_package_s():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert CliRunner().invoke(app, ["--version"]).output == f"kemrig {version}\n"


def test_the_help_cuts_no_summary_short():
    commands = CliRunner().invoke(app, ["--help"]).output.partition("Commands:")[2]
    assert "speed" in commands and "..." not in commands


def test_the_root_scripts_are_the_commands():
    for script, command in (("speed", "speed"), ("test", "test"), ("benchmarks", "bench")):
        assert f"kemrig {command} " in run(ROOT / f"{script}.py", "--help")


def test_makefiles_keep_to_gnu_make_3_81():
    later = re.compile(
        r"\$\((file|let|intcmp|guile) |^\s*(undefine|private) |::=|!=|\.ONESHELL|^define .*=", re.M
    )
    assert later.search("x != date")
    for top in ("mk", "families", "crypto_kem"):
        for path in (*(ROOT / top).rglob("*.mk"), *(ROOT / top).rglob("Makefile")):
            assert not later.search(path.read_text()), path
