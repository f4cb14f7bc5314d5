"""Two checkouts of the C tree, side by side in one process."""

import dataclasses
import shutil
import subprocess

import pytest
import toy_kem
from support import ROOT, needs

from kemrig.core import git
from kemrig.core.workspace import Workspace
from kemrig.measuring.bench import measure
from kemrig.measuring.journal import Journal
from kemrig.measuring.request import Request
from kemrig.measuring.sampling import Policy
from kemrig.plan import Selection
from kemrig.plan.planning import planned_for
from kemrig.runs.store import Source

# It stands in the copied tree's common/, so only a build from that tree finds it.
DETOUR = "#define DETOUR for (volatile int i = 0; i < 5000; i++) { }\n"
DIGEST = """
#if __has_include("detour.h")
#include "detour.h"
DETOUR
#endif
shake128(out, 32, in, 32);
"""


@needs("git")
def test_one_plan_builds_a_variant_with_each_tree(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(tmp_path / "build"))
    copy, root = tmp_path / "other tree", tmp_path / "work"
    for part in ("common", "crypto_kem", "families", "mk"):
        shutil.copytree(ROOT / part, copy / part)
    (copy / "common/detour.h").write_text(DETOUR)
    command = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Take a detour"]):
        subprocess.run([*command, *words], check=True)
    head = subprocess.check_output([*command, "rev-parse", "HEAD"], text=True).strip()
    files = toy_kem.plain(**{"digest.c": toy_kem.digest_by("fips202.h", DIGEST)})
    toy_kem.write(root / "crypto_kem/toy/ref", files)

    ours, theirs = Workspace(root), Workspace(root, tree=copy)
    selection = Selection(["toy"], platforms=["emu-a72"])
    catalogs = map(selection.catalog, (ours, theirs))
    entries = {catalog: [catalog.find("toy", "ref")] for catalog in catalogs}
    with planned_for(ours, selection, entries, timing=True, timeout=120) as plan:
        run, shortfall = measure(plan, Request(policy=Policy(1)), Journal(Source()))
    assert not shortfall.errors
    assert [cell.variant.workspace for cell in plan.cells] == [ours, theirs]
    assert len({measurement.source_hash for measurement in run.measurements}) == 2
    quick, slow = sorted(measurement.timings[0].instructions for measurement in run.measurements)
    assert slow > quick + 5000

    catalog = plan.catalogs[theirs]
    built_in = catalog.describe(catalog.find("ml-kem-512", "ref"))
    assert built_in.directory.is_relative_to(copy)
    assert (built_in.revision.commit, built_in.revision.dirty) == (head, False)
    with pytest.raises(dataclasses.FrozenInstanceError):
        plan.cells = ()


@needs("git")
def test_in_a_hook_each_directory_keeps_its_own_commit(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "the hook's repository"))
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    git.run(tmp_path, "init")
    git.run(tmp_path, *author, "commit", "--allow-empty", "-m", "Start")
    state = git.state_of(tmp_path)
    branch = (tmp_path / ".git/HEAD").read_text().split()[1]
    assert (state.commit, state.dirty) == ((tmp_path / ".git" / branch).read_text().strip(), False)
