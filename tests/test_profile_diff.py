"""kemrig profile --diff, and the causes that kemrig compare prints."""

from xml.etree import ElementTree

import pytest
import toy_kem
from support import ROOT, needs

import kemrig
from kemrig.api.selecting import selected
from kemrig.measuring.profile import diff_tables
from kemrig.measuring.profile.causes import OTHERS, causes_in, explain
from kemrig.measuring.profile.merging import merge
from kemrig.measuring.profile.tree import Call, Usage
from kemrig.measuring.request import Request
from kemrig.plan import planned


def call(name, own, *children, calls=1):
    return Call(name, calls, own, children, Usage(instructions=2 * own))


def changes(old, new):
    """Requires that nothing is lost or counted twice."""
    old, new = call("dec", 0, old), call("dec", 0, new)
    causes = causes_in(merge(old, new))
    assert sum(cause.old.time for cause in causes) == old.total
    assert sum(cause.new.time for cause in causes) == new.total
    assert sum(cause.new.instructions for cause in causes) == new.usage.instructions
    return {cause.function: cause.change for cause in causes if cause.function != OTHERS}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(
            call("a", 10, call("b", 500, call("c", 100))),
            call("a", 510, call("c", 130)),
            id="inlined",
        ),
        pytest.param(
            call("a", 10, call("b", 500, call("c", 100, call("d", 70)))),
            call("a", 10, call("renamed", 500, call("c", 130, call("d", 70)))),
            id="renamed",
        ),
        pytest.param(
            call("a", 10, call("b", 500), call("c", 100, call("b", 300))),
            call("a", 10, call("b", 500), call("c", 430)),
            id="inlined into one caller",
        ),
        pytest.param(
            call("a", 10, call("b", 900, calls=3), call("c", 100)),
            call("a", 610, call("b", 300), call("c", 130)),
            id="inlined at two calls of three",
        ),
        pytest.param(
            call("a", 10, call("c", 100, calls=2)),
            call("a", 10, call("c.constprop.0.isra.0", 60), call("c", 5, call("c.part.0", 65))),
            id="cloned",
        ),
    ],
)
def test_code_that_only_moved_is_no_cause(old, new):
    assert changes(old, new) == {"c": 30}
    assert changes(new, old) == {"c": -30}


def test_an_extra_call_is_not_taken_for_inlining():
    old, new = call("a", 50, call("b", 500)), call("a", 49, call("b", 1000, calls=2))
    assert changes(old, new) == {"b": 500}


def test_namespaces_do_not_keep_functions_apart():
    old, new = call("PQCLEAN_MLKEM768_CLEAN_ntt", 90), call("pqcrystals_kyber768_ref_ntt", 70)
    assert changes(old, new) == {"ntt": -20}


@pytest.fixture
def toys(tmp_path, monkeypatch):
    """Two drop-ins, of which the one named first spins in a function of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
    copy = "for (int i = 0; i < 32; i++) out[i] = in[i];"
    spin = "__attribute__((noinline)) void spin(void) { for (volatile int i = 0; i < 50000; i++); }"
    slow = f"{spin}\n{toy_kem.digest_by('', f'spin(); {copy}')}"
    toy_kem.write(tmp_path / "slow<b>", toy_kem.plain(**{"digest.c": slow}))
    toy_kem.write(tmp_path / "quick", toy_kem.plain(**{"digest.c": toy_kem.digest_by("", copy)}))
    return {"impls": ["toy=slow<b>", "toy=quick"], "operations": "dec", "output": tmp_path / "svg"}


@pytest.mark.parametrize("platform", ["emu-a72", "native"])
def test_the_function_that_differs_is_named(toys, platform):
    options = {"platforms": platform, "variants": ["quick", "slow<b>"], "budget": 0.1}
    [row] = kemrig.profile("toy", diff=True, **options, **toys)
    assert (row["old"]["variant"], row["new"]["variant"]) == ("quick", "slow<b>")
    cause = row["causes"][0]
    assert cause["name"] == "digest"
    assert [(f["name"], f["side"]) for f in cause["includes"]] == [("spin", "new")]
    assert sum(c["change"] for c in row["causes"]) == row["change"]
    assert row["change"] == row["new"]["total"] - row["old"]["total"] > 0
    assert row["rough"] == (platform == "native")
    if row["rough"]:
        assert cause["new_instructions"] is None
    else:
        assert cause["new_instructions"] - cause["old_instructions"] > 2 * 50000

    svg = ElementTree.parse(row["flame_graph"]).getroot()
    assert any(
        text.text.startswith("new: slow<b>;") for text in svg.findall("{*}text") if text.text
    )
    fills = {g[0].text.split(":")[0]: g[1].get("fill") for g in svg.findall("{*}g")}
    assert (fills["digest"], fills["dec"]) == ("#d6604d", "#f7f7f7")


@needs("qemu-system-arm")
def test_the_emulator_stands_in_for_a_microcontroller(toys):
    select = {"impls": toys["impls"], "platforms": "mps2-an386", "opts": "O1"}
    with planned(*selected("toy", select), timing=True) as plan:
        [difference] = explain(*plan.cells, ["dec"], Request())
    assert difference.causes[0].function == "digest"
    assert "estimated cycles, on emu-m4" in diff_tables.markdown(difference)


@pytest.mark.parametrize(
    ("platforms", "message"),
    [(["emu-a72"], "the selection has 1"), (["emu-a72", "emu-m4"], "cannot compare")],
)
def test_any_other_selection_is_refused(platforms, message):
    with pytest.raises(kemrig.UsageError, match=message):
        kemrig.profile("ml-kem-512", variants="ref", platforms=platforms, diff=True)
