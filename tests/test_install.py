"""The installed package works anywhere, and `native` builds for macOS."""

import os
import re
import site
import stat
import subprocess
import sys

import pytest
from support import ROOT, needs

from kemrig import compilers
from kemrig.build import build
from kemrig.catalog import Catalog
from kemrig.model import Config
from kemrig.platforms.native import Native
from kemrig.workspace import Workspace

pytestmark = pytest.mark.xdist_group("install")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_a_wheel(directory):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", directory / "dist", ROOT)
    return next(directory.glob("dist/*.whl"))


def from_git(directory):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a Git checkout")
    return f"git+{ROOT.as_uri()}"


def snapshot(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*")}


@pytest.fixture(scope="module")
def build_directory(tmp_path_factory):
    """Shared by the two installations, which saves compiling everything twice."""
    return tmp_path_factory.mktemp("build of both")


@needs("git")
@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_an_installed_read_only_package_prints_the_main_table(tmp_path, source, build_directory):
    venv, empty = tmp_path / "a venv", tmp_path / "an empty directory"
    empty.mkdir()
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        venv / "bin/python",
        "install",
        "--no-deps",
        source(tmp_path),
    )
    (package,) = venv.glob("lib/*/site-packages/kemrig")
    (package.parent / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    assert not list(package.rglob("*.o"))
    for path in [package, *package.rglob("*")]:
        path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    before = snapshot(package)  # permissions do not stop root

    (empty / "build").symlink_to(build_directory)
    env = {key: value for key, value in os.environ.items() if key != "KEMRIG_BUILD_DIR"}
    kemrig = venv / "bin" / "kemrig"
    table = run(kemrig, "speed", "-i", "1", cwd=empty, env=env)
    assert len(re.findall(r"^neon-good-rader-bruun .*×", table, re.M)) == 2
    assert (empty / "build/tree/families").resolve() == package / "tree/families"
    run(kemrig, "new", "ntrulpr761", "mine", "--from", "ref", cwd=empty, env=env)
    run(kemrig, "test", "ntrulpr761", "--variant", "mine", "--check", "kernels", cwd=empty, env=env)
    assert snapshot(package) == before


def test_the_root_scripts_are_the_commands():
    for script, command in (("speed", "speed"), ("test", "test"), ("benchmarks", "bench")):
        assert f"kemrig {command} " in run(ROOT / f"{script}.py", "--help")


def test_native_cross_compiles_for_macos():
    workspace = Workspace(ROOT)
    catalog = Catalog(workspace)
    variant = catalog.describe(catalog.find("ntrulpr761", "neon-truncated-rader"))
    compiler = compilers.resolve("zig", "aarch64", "hosted", "Darwin")
    config = Config(
        compiler, "O1", features=frozenset({"aes", "sha512"}), arch_flags="-mcpu=apple_m1"
    )
    image = build(workspace, variant, config, Native())
    assert image.path.read_bytes()[:8] == bytes.fromhex("cffaedfe0c000001")  # Mach-O, arm64


def test_makefiles_keep_to_gnu_make_3_81():
    later = re.compile(
        r"\$\((file|let|intcmp|guile) |^\s*(undefine|private) |::=|!=|\.ONESHELL|^define .*=", re.M
    )
    assert later.search("x != date")
    for top in ("mk", "families", "crypto_kem"):
        for path in (*(ROOT / top).rglob("*.mk"), *(ROOT / top).rglob("Makefile")):
            assert not later.search(path.read_text()), path
