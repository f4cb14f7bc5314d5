"""A user's repository: what `kemrig new` writes into it, and the workflow that gates it."""

import os
import shlex
import shutil
import subprocess

import pytest
import toy_kem
import yaml
from support import KEMRIG, ROOT, environment, needs

from kemrig.core.workspace import Workspace
from kemrig.variants import new
from kemrig.variants.catalog import Catalog

pytestmark = needs("git")

WORKFLOW = yaml.safe_load((ROOT / ".github/workflows/compare.yml").read_text())
INPUTS = WORKFLOW[True]["workflow_call"]["inputs"]  # YAML reads the key `on` as true
SCRIPTS = {step["name"]: step for step in WORKFLOW["jobs"]["compare"]["steps"] if "run" in step}


def git(directory, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", *map(str, arguments)]
    return subprocess.check_output(command, cwd=directory, text=True).strip()


def commit(directory):
    git(directory, "init", "-q")
    git(directory, "add", "-A")
    git(directory, "commit", "-qm", "Change")
    return git(directory, "rev-parse", "HEAD")


def path_with(directory, name, script):
    """A PATH on which the command runs the script."""
    (directory / "bin").mkdir(exist_ok=True)
    (directory / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
    (directory / "bin" / name).chmod(0o755)
    return f"{directory / 'bin'}{os.pathsep}{os.environ['PATH']}"


def real_kemrig(directory):
    return path_with(directory, "kemrig", f'exec {shlex.join(KEMRIG)} "$@"')


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Of a repository with a new variant, which is then deleted."""
    monkeypatch.delenv("KEMRIG_BUILD_DIR", raising=False)
    origin = tmp_path / "origin"
    origin.mkdir()
    new.create(Workspace(origin), "ntrulpr653", "mine", "ref", None)
    commit(origin)
    git(tmp_path, "clone", "-q", origin, "my clone")
    shutil.rmtree(origin)
    return tmp_path / "my clone"


def test_a_new_variant_commits_only_its_own_files(clone):
    files = git(clone, "ls-files").split()
    assert files == [f"crypto_kem/ntrulpr653/mine/{name}" for name in ("Makefile", "mul.c")]
    assert not any(str(ROOT) in (clone / file).read_text() for file in files)
    catalog = Catalog(Workspace(clone))
    assert catalog.describe(catalog.find("ntrulpr653", "mine")).words("MUL") == ["./mul.c"]
    assert git(clone, "status", "--porcelain") == ""


@needs("cc")
def test_make_finds_kemrig_from_a_clone_and_leaves_it_clean(clone, tmp_path):
    def make(path, *arguments):
        command = ["make", "-s", "-C", clone / "crypto_kem/ntrulpr653/mine", *arguments]
        return subprocess.run(command, env={"PATH": path}, capture_output=True, text=True)

    without = path_with(tmp_path, "kemrig", "exit 127")
    assert "put kemrig on your PATH" in make(without).stderr
    (tmp_path / "sources").symlink_to(ROOT)
    assert "SCHEME=ntrulpr653" in make(without, "describe", "KEMRIG=../../../../sources").stdout
    assert git(clone, "status", "--porcelain") == ""

    (clone / new.LINK).symlink_to("an installation that is gone")
    done = make(real_kemrig(tmp_path), "OPT=O0")
    assert done.returncode == 0, done.stderr
    assert any(clone.glob("build/make/**/mine/libkem.a"))
    assert git(clone, "status", "--porcelain") == ""


def test_the_users_own_files_in_build_stay_visible(clone):
    toy_kem.write(clone / "build", {"release.sh": "true\n"})
    assert Workspace(clone).build_tree.is_dir()
    assert git(clone, "status", "--porcelain", "-uall") == "?? build/release.sh"


def run_step(name, directory, path, base="", head="", **given):
    """As GitHub runs it. Returns the exit status and the summary."""
    step, summary = SCRIPTS[name], directory / "summary.md"
    summary.write_text("")
    values = {key: spec.get("default") for key, spec in INPUTS.items()} | given
    expressions = {f"${{{{ inputs.{key} }}}}": value for key, value in values.items()}
    revisions = {"BASE_SHA": base, "HEAD_SHA": head}
    env = {
        key: revisions[key] if key in revisions else expressions[expression]
        for key, expression in step.get("env", {}).items()
    }
    env |= {"PATH": path, "RUNNER_TEMP": str(directory), "GITHUB_STEP_SUMMARY": str(summary)}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, cwd=directory, env=environment(**env), timeout=600)
    return done.returncode, summary.read_text()


def test_kemrig_is_installed_from_its_checkout(tmp_path):
    [checkout] = [
        step["with"]
        for step in WORKFLOW["jobs"]["compare"]["steps"]
        if "repository" in step.get("with", {})
    ]
    path = path_with(tmp_path, "python", 'echo "$@" >"$GITHUB_STEP_SUMMARY"')
    expected = f"-m pip install --quiet ./{checkout['path']}\n"
    assert run_step("Install kemrig", tmp_path, path) == (0, expected)


def test_inputs_reach_kemrig_as_they_were_typed(tmp_path):
    assert not any("${{" in step["run"] for step in SCRIPTS.values())
    (tmp_path / "subject").mkdir()
    path = path_with(tmp_path, "kemrig", "printf '%s\\n' \"$@\"; exit 1")
    given = {"schemes": "a  b", "variants": "$(id) *", "impls": "a=my code\n\nb=c\n"}
    status, summary = run_step("Compare", tmp_path, path, "old", "new", **given)
    assert status == 1
    assert summary.splitlines() == [
        *("compare", "--scheme=a", "--scheme=b", "--variant=$(id)", "--variant=*"),
        *("--impl=a=my code", "--impl=b=c", "--platform=emu-a72", "--", "old", "new"),
    ]


@pytest.mark.parametrize("base", ["", "0" * 40])
def test_an_event_without_a_base_gets_no_verdict(tmp_path, base):
    status, summary = run_step("Compare", tmp_path, os.environ["PATH"], base, "new", schemes="a")
    assert status == 2
    assert summary.startswith("## No verdict") and "set the input 'base'" in summary


def test_the_gate_fails_a_slowdown_and_names_it_in_the_summary(tmp_path):
    code = toy_kem.write(tmp_path / "subject" / "my code", toy_kem.plain())
    base = commit(code.parent)
    slower = toy_kem.digest_by(
        "fips202.h", "for (volatile int i = 0; i < 5000; i++);\nshake128(out, 32, in, 32);"
    )
    (code / "digest.c").write_text(slower)
    head = commit(code.parent)

    def gate(old, new):
        given = {"schemes": "toy", "impls": "toy=my code\n"}
        return run_step("Compare", tmp_path, real_kemrig(tmp_path), old, new, **given)

    status, summary = gate(base, head)
    assert status == 1
    assert summary.startswith("## Regression") and "| digest " in summary
    status, summary = gate(head, base)
    assert status == 0
    assert summary.startswith("## No regression")
    status, summary = gate("no-such-revision", head)
    assert status == 2
    assert summary.startswith("## No verdict") and "no-such-revision" in summary
