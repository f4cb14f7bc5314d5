"""The manual's links, and the paths that it names, lead somewhere."""

import re

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# crypto_kem/, hosts/ and most of results/ are left out: there the manual also names users' files.
OUR_FOLDERS = "common|docs|families|mk|src|tests|tools|results/(?:cited|published|calibration)"


def without_examples(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", without_examples(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_ends(page):
    text = without_examples(page)
    dead = []
    for link in re.findall(r"\]\(([^):\s]+)\)", re.sub(r"`[^`]*`", "", text)):
        file, _, anchor = link.partition("#")
        target = page.parent / (file or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            dead.append(link)
    for path in re.findall(rf"`((?:{OUR_FOLDERS})/[^`\s]*)`", text):
        if not any(ROOT.glob(re.sub(r"<\w+>|\bNAME\b", "*", path))):
            dead.append(path)
    return dead


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    assert dead_ends(page) == []


def test_a_dead_link_anchor_or_path_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Top\n[a](#top) [b](#gone) [c](gone.md) `mk/variant.mk` `mk/gone.mk`\n")
    assert dead_ends(page) == ["#gone", "gone.md", "mk/gone.mk"]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme] == []
