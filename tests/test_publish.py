"""tools/publish.py, into a scratch directory."""

import subprocess
import sys

import pytest
from runs import measurement, run, saved
from support import ROOT, environment

from kemrig.core.errors import KemrigError
from tools import publish


def test_tables_replace_the_published_files_and_the_headline_alone(tmp_path):
    results, readme = tmp_path / "results", tmp_path / "README.md"
    mine = saved(results / "mine.json", measurement(cycles=777)).read_bytes()
    saved(results / "published" / "runs" / "a72-761.json", measurement(), measurement("neon", 200))
    (stale := results / "published" / "plots" / "stale.svg").parent.mkdir()
    stale.touch()
    readme.write_text(f"Before.\n{publish.OPENING}\nOutdated.\n{publish.CLOSING}\nAfter.\n")
    command = [sys.executable, "-m", "tools.publish", "tables", "--results", results]
    subprocess.run([*command, "--readme", readme], cwd=ROOT, env=environment(), check=True)

    text = readme.read_text()
    assert text.startswith(f"Before.\n{publish.OPENING}\n\n**sntrup761 on emu-a72: estimated")
    assert text.endswith(f"\n\n{publish.CLOSING}\nAfter.\n")
    assert "(5.0×)" in text and "Outdated" not in text
    assert (results / "mine.json").read_bytes() == mine and not stale.exists()
    assert (results / "published" / "plots" / "variants-emu-a72.svg").exists()
    for name in publish.REPORTS.values():
        report = (results / "published" / name).read_text()
        assert "neon" in report and str(tmp_path) not in report and str(ROOT) not in report


def test_the_headline_is_against_the_strongest_peer_by_name():
    peers = [measurement(n, c, drop_in=True) for n, c in (("A-clean", 900), ("B-neon", 300))]
    table = publish.headline(run(measurement(), measurement("neon", 200), *peers))
    assert "over the strongest peer" in table and "(1.5×)" in table and "(5.0×)" not in table
    assert "B-neon" in table and "A-clean" not in table


def test_a_path_is_never_published():
    assert b"/home" not in publish.without_paths(run(measurement(), skips=["no /home/me/x"]))
    for cc in ("/opt/llvm/clang", "gcc -I/home/me/include"):
        with pytest.raises(KemrigError, match="names the path"):
            publish.without_paths(run(measurement(cc=cc)))


def test_the_parts_cover_each_neon_scheme_once_with_gcc():
    parts = [part for part in publish.PARTS.values() if part.platform == "emu-a72" and part.own]
    named = [
        s for part in parts if part.compilers == ("gcc-12",) for s in publish.schemes_of(part, [])
    ]
    schemes = {path.parent.name for path in ROOT.glob("crypto_kem/*/neon*")}
    assert sorted(named) == sorted(schemes)
