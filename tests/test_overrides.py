"""-p emu-a72:NAME=NUMBER, and kemrig model."""

import pytest
import toy_kem
from support import ROOT

import kemrig
from kemrig.core.workspace import Workspace
from kemrig.emulator.cores import CORES
from kemrig.platforms import choose

SLOW = "emu-m4:pipeline_refill=3"


def chosen(*names):
    return choose(Workspace(ROOT), list(names), [])


def test_overridden_figures_differ_and_always_say_so(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
    monkeypatch.chdir(tmp_path)
    asked = {"variants": "ref", "iterations": 1, "stack": False, "hashing": False, "size": False}
    plain = kemrig.bench("ml-kem-512", platforms="emu-m4", output="plain.json", **asked)
    slow = kemrig.bench("ml-kem-512", platforms=SLOW, output="slow.json", **asked)
    assert slow["median"].sum() > plain["median"].sum()
    assert set(slow["platform"]) == {SLOW}
    for kind in ("md", "csv", "tex", "html"):
        assert "uncalibrated" in kemrig.report("slow.json", format=kind)
        assert "uncalibrated" not in kemrig.report("plain.json", format=kind)
    with pytest.raises(kemrig.UsageError, match="cannot compare"):
        kemrig.compare("plain.json", "slow.json")


def test_spellings_of_one_override_are_one_platform_and_leave_the_model_alone():
    spellings = ("emu-a72:misprediction=20,data_miss=3", "emu-a72: Data-Miss = 3, misprediction=20")
    changed, plain = chosen(*spellings, "emu-a72")
    assert changed.name == "emu-a72:data_miss=3,misprediction=20"
    assert changed.model.parameters["data_miss"].number == 3
    assert plain.model.parameters["data_miss"].number != 3
    assert (plain.name, plain.notes) == ("emu-a72", ())
    assert "not calibrated" in changed.model.error


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("emu-a72:mispredicton=9", "mean 'misprediction'"),
        ("emu-a72:misprediction=-1", "from 0 to"),
        ("emu-a72:misprediction=1.5", "whole numbers"),
        ("emu-a72:", "kemrig model emu-a72"),
        ("emu-a72:data_miss=1,data_miss=2", "both 1 and 2"),
        ("native:data_miss=1", "no model"),
        ("emu-a72:board=none", "only emu-m4"),
        ("emu-m4:board=nucleo-l4r5z", "mean 'nucleo-l4r5zi'"),
    ],
)
def test_a_wrong_override_is_refused(name, said):
    with pytest.raises(kemrig.UsageError, match=said):
        chosen(name)


@pytest.mark.parametrize("core", CORES, ids=lambda core: core.platform)
def test_every_listed_parameter_can_be_overridden(core):
    rows = kemrig.model(core.platform)
    assert {row["basis"] for row in rows} <= {"documented", "measured", "fitted", "assumed"}
    settings = ",".join(f"{row['parameter']}={row['most']}" for row in rows)
    (platform,) = chosen(f"{core.platform}:{settings}")
    assert platform.model.settings({}) != core.settings({})


def test_a_32_bit_core_times_a_call_of_over_2_to_the_32_cycles(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
    monkeypatch.chdir(tmp_path)
    refill = 255  # the most, so that few instructions take that long
    turns, first = 2**32 // refill, "randombytes(message, 32);"
    loop = f'int n = {turns}; __asm__ volatile("1: subs %0, #1; bne 1b" : "+l"(n) : : "cc");'
    kem = toy_kem.KEM.replace(first, f"{first}\n#ifdef __thumb__\n{loop}\n#endif")
    toy_kem.write(tmp_path / "crypto_kem/toy/ref", toy_kem.plain(**{"kem.c": kem}))
    rows = kemrig.speed("toy", platforms=f"emu-m4:pipeline_refill={refill}", iterations=1)
    assert rows.set_index("operation")["median"]["enc"] == pytest.approx(2**32, rel=0.03)
