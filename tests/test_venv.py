"""How a clone finds its Python. The interpreters are mocks, so nothing is downloaded."""

import os
import shutil
import subprocess

import pytest
from support import ROOT

PYTHON = """#!/bin/sh
case "$*" in
    --version) echo Python {version} ;;
    *version_info*) exit {too_old} ;;
    *realpath*) echo "$0" ;;
    "-m venv .venv") mkdir -p .venv/bin; cp "$0" .venv/bin/python; touch .venv/pyvenv.cfg ;;
    "-m pip install"*) [ ! -e offline ] ;;
esac
"""


@pytest.fixture
def clone(tmp_path):
    """Its python3 is Apple's, and no other is to be found."""
    for name in ("tools", "bin"):
        (tmp_path / name).mkdir()
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    script = (ROOT / "tools/venv.sh").read_text()
    (tmp_path / "tools/venv.sh").write_text(script.replace(":/opt/homebrew/bin:/usr/local/bin", ""))
    for tool in ("make", "sh", "tr", "sed", "cmp", "cp", "rm", "ls", "mkdir", "touch"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    write_python(tmp_path / "bin/python3", "3.9.6")
    return tmp_path


def write_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(PYTHON.format(version=version, too_old=int(version == "3.9.6")))
    path.chmod(0o755)


def make_venv(clone):
    env = {"PATH": os.fspath(clone / "bin")}
    return subprocess.run(["make", "venv"], cwd=clone, env=env, capture_output=True, text=True)


def test_an_old_python_alone_is_named_and_leaves_nothing(clone):
    done = make_venv(clone)
    assert done.returncode
    assert "needs Python 3.11 or later, and python3 is Python 3.9.6" in done.stderr
    assert not (clone / ".venv").exists()


@pytest.mark.parametrize("venv", ["none", "too old", "its Python is gone"])
def test_a_newer_python_is_found_and_mends_the_venv(clone, venv):
    write_python(clone / "bin/python3.13", "3.13.1")
    if venv != "none":
        write_python(clone / ".venv/bin/python", "3.9.6")
        (clone / ".venv/pyvenv.cfg").touch()
        shutil.copy(clone / "pyproject.toml", clone / ".venv/installed")
    if venv == "its Python is gone":
        (clone / ".venv/bin/python").unlink()
    assert make_venv(clone).returncode == 0
    assert "3.13.1" in (clone / ".venv/bin/python").read_text()
    assert make_venv(clone).stderr == ""


def test_a_first_install_that_fails_leaves_nothing(clone):
    write_python(clone / "bin/python3.13", "3.13.1")
    (clone / "offline").touch()
    assert make_venv(clone).returncode
    assert not (clone / ".venv").exists()
