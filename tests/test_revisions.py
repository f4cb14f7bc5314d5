"""kemrig compare on Git revisions, with the toy KEM. No verdict here depends on a timing's luck."""

import shutil
import subprocess

import pytest
import toy_kem
from sshd import needs_sshd, sshd
from support import KEMRIG, ROOT, environment, needs

import kemrig
from kemrig.core.checkouts import Repository
from kemrig.core.workspace import Workspace
from kemrig.plan import Selection, revisions

pytestmark = needs("git")
TOY = "crypto_kem/toy/ref"
EMULATED = {"platforms": "emu-a72", "opts": "O1"}


@pytest.fixture(autouse=True)
def shared_objects(monkeypatch):
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))


def git(directory, *words):
    settings = ["user.name=test", "user.email=test@localhost", "protocol.file.allow=always"]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *words]
    done = subprocess.run(command, cwd=directory, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def commit(directory, files):
    toy_kem.write(directory, files)
    git(directory, "init", "-q")
    git(directory, "add", "-A")
    git(directory, "commit", "-qm", "Change it")
    return git(directory, "rev-parse", "HEAD")


def toy(turns=0, under=TOY, remark=""):
    """Its digest first takes so many turns of a loop."""
    body = f"{remark}\nfor (volatile int i = 0; i < {turns}; i++) {{ }}\nshake128(out, 32, in, 32);"
    files = toy_kem.plain(**{"digest.c": toy_kem.digest_by("fips202.h", body)})
    return {f"{under}/{name}": text for name, text in files.items()}


def test_the_working_tree_is_gated_and_left_alone(tmp_path):
    top, work = tmp_path / "my repo", tmp_path / "my repo/sub"
    commit(top, toy(1, f"sub/{TOY}"))
    toy_kem.write(work, toy(1, remark="/* moves every\nline */"))
    found = kemrig.compare("HEAD", workspace=work, **EMULATED)
    assert found and "binaries are identical" in found.markdown
    assert set(found.changes.unit) == {"bytes"}

    toy_kem.write(work, toy(2000))
    state = (git(top, "status", "--porcelain"), (top / ".git/index").read_bytes())
    found = kemrig.compare("HEAD", workspace=work, **EMULATED)
    regressed = found.changes.query("verdict == 'regression'")
    assert (found.exit_status, list(regressed.operation)) == (1, ["keypair", "enc", "dec"])
    assert found.markdown.count("| digest") == 3  # the cause, under each
    assert state[1] == (top / ".git/index").read_bytes()
    assert state[0] == git(top, "status", "--porcelain")


def test_a_side_that_does_not_build_fails_or_gets_no_verdict(tmp_path):
    good = commit(tmp_path, toy(1, "code"))
    broken = commit(tmp_path, toy("mistake", "code"))
    select = {"workspace": tmp_path, "impls": {"toy": tmp_path / "code"}, **EMULATED}
    found = kemrig.compare(good, broken, **select)
    assert (found.exit_status, found.bisection_status) == (1, 125)
    assert "mistake" in found.markdown
    found = kemrig.compare(broken, good, **select)
    assert (found.exit_status, found.bisection_status) == (2, 125)
    assert "old revision does not build" in found.markdown


def test_the_build_directory_is_no_part_of_the_code_around_it(tmp_path, monkeypatch):
    monkeypatch.delenv("KEMRIG_BUILD_DIR")
    commit(tmp_path, toy(under="."))
    here, selection = Workspace(tmp_path), Selection(impls=[f"toy={tmp_path}"])
    old = revisions.revision("HEAD", Repository(tmp_path), here, selection)
    for side in (old, revisions.working_tree(here, selection)):
        sources = side.catalog.describe(side.catalog.given[0]).words("KEM_SOURCES")
        assert not [source for source in sources if "/build/" in source]
        assert any(source.endswith("/digest.c") for source in sources)


def test_measured_rows_are_paired(tmp_path):
    old, new = commit(tmp_path, toy(1)), commit(tmp_path, toy(200_000))
    found = kemrig.compare(
        old, new, workspace=tmp_path, platforms="native", opts="O1", causes=False
    )
    timed = found.changes.query("origin == 'measured'")
    assert list(timed.verdict) == ["regression"] * 3
    assert all(timed.low <= timed.ratio) and all(timed.ratio <= timed.high)


@needs_sshd
def test_a_board_times_both_sides(tmp_path):
    work = tmp_path / "work"
    old, new = commit(work, toy(1)), commit(work, toy(200_000))
    with sshd(tmp_path / "server") as server:
        host = f'host = "board"\nssh_config = "{server.config}"\ncounter = "clock"\n'
        toy_kem.write(work, {"hosts/board.toml": host})
        found = kemrig.compare(old, new, workspace=work, platforms="board", opts="O1", causes=False)
    assert list(found.changes.query("unit == 'ns'").verdict) == ["regression"] * 3


def test_git_bisect_passes_over_a_commit_that_does_not_build(tmp_path):
    history = [toy(1), toy("mistake"), toy(2), toy(2000)]
    good, broken, _, culprit = (commit(tmp_path, files) for files in history)
    git(tmp_path, "bisect", "start", culprit, good)
    git(tmp_path, "checkout", "-q", broken)
    git(
        tmp_path,
        "bisect",
        "run",
        *KEMRIG,
        "compare",
        good,
        "-p",
        "emu-a72",
        "-o",
        "O1",
        "--nocauses",
    )
    assert git(tmp_path, "rev-parse", "refs/bisect/bad") == culprit
    assert f"git bisect skip {broken}" in git(tmp_path, "bisect", "log")


def test_links_and_submodules_come_from_the_revision(tmp_path):
    top, library = tmp_path / "top", tmp_path / "library"
    commit(library, {"file": "old"})
    (tmp_path / "outside").write_text("outside")
    commit(top, {"file": "old", ".gitattributes": "file export-ignore\n"})
    git(top, "submodule", "add", "-q", library, "sub")
    links = {"relative": "file", "absolute": top / "file", "out": "../outside"}
    for name, target in links.items():
        (top / name).symlink_to(target)
    old = commit(top, {})
    commit(top / "sub", {"file": "new"})
    new = commit(top, {"file": "new"})

    copy = Repository(top).unpacked(old, tmp_path / "store")
    found = [(copy / name).read_text() for name in (*links, "sub/file")]
    assert found == ["old", "old", "outside", "old"]

    shutil.rmtree(top / "sub")
    git(top, "clone", "-q", library, "sub")
    with pytest.raises(kemrig.UsageError, match="of the submodule sub"):
        Repository(top).unpacked(new, tmp_path / "store")


def test_a_checkout_of_kemrig_brings_its_own_code_and_not_its_runner(tmp_path):
    names = ("mk/variant.mk", "families/f/kem.c", "common/ct.h", "common/runner/main.c")
    old = commit(tmp_path, dict.fromkeys(names, "old"))
    toy_kem.write(tmp_path, dict.fromkeys(names, "new"))
    here = Workspace(tmp_path)
    sides = {
        "old": revisions.revision(old, Repository(tmp_path), here, Selection()),
        "new": revisions.working_tree(here, Selection()),
    }
    for text, side in sides.items():
        found = [(side.workspace.tree / name).read_text() for name in names]
        assert found == [text, text, text, (ROOT / names[-1]).read_text()]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["nowhere"], {}, "neither a stored run nor a revision"),
        (["--all"], {}, "neither a stored run nor a revision"),
        (["HEAD", "a.json"], {}, "cannot compare the file"),
        (["a.json"], {}, "cannot compare the file"),
        (["a.json", "b.json"], {}, "cannot read"),
        (["a.json", "b.json"], {"schemes": "toy"}, "compared whole"),
        (["HEAD"], {}, "this workspace's own"),
        (["HEAD"], {"variants": "mine"}, "unknown variant"),
        (["HEAD"], {"impls": {"toy": ROOT / "common"}}, "is outside"),
    ],
)
def test_a_wrong_call_is_refused(tmp_path, arguments, options, message):
    commit(tmp_path, {"README": ""})
    with pytest.raises(kemrig.UsageError, match=message):
        kemrig.compare(*arguments, workspace=tmp_path, **options)
