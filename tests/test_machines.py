"""What kemrig makes of machines that are not at hand, from mock files and programs."""

import os
import subprocess

import pytest
from support import ROOT

from kemrig.building.build import build
from kemrig.core.values import Config
from kemrig.core.workspace import Workspace
from kemrig.platforms import probe
from kemrig.platforms.native import Native
from kemrig.variants.catalog import Catalog

A53, A72 = ("0xd03", 381, "fp asimd"), ("0xd08", 1024, "fp asimd aes")


def probed(root, cores, allowed, isolated="", cpuset=""):
    cpus = "sys/devices/system/cpu"
    files = {
        "proc/cpuinfo": "\n".join(
            f"processor\t: {n}\nFeatures\t: {features}\nCPU part\t: {part}\n"
            for n, (part, _, features) in enumerate(cores)
        ),
        "proc/self/status": f"Cpus_allowed_list:\t{allowed}",
        "sys/fs/cgroup/cpuset.cpus.effective": cpuset,
        f"{cpus}/online": f"0-{len(cores) - 1}",
        f"{cpus}/isolated": isolated,
        **{f"{cpus}/cpu{n}/cpu_capacity": core[1] for n, core in enumerate(cores)},
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    script = probe.MACHINE_SCRIPT.replace("/proc/", "proc/").replace("/sys/", "sys/")
    done = subprocess.run(["sh"], input=script, cwd=root, capture_output=True, text=True)
    return probe.answers(done.stdout)


@pytest.mark.parametrize(
    ("cores", "limits", "core", "cpu"),
    [
        ([A72] * 4, ["0-3"], 3, "Cortex-A72"),
        ([A72] * 2 + [A53] * 4, ["0-5"], 1, "Cortex-A72"),
        ([A53] * 4 + [A72] * 2, ["0,2"], 2, "Cortex-A53"),
        ([A72] * 4, ["0-2", "3"], 3, "Cortex-A72"),
        ([A72] * 4, ["0,2-3", "1"], 1, "Cortex-A72"),
        ([A72] * 4, ["1", "3"], 1, "Cortex-A72"),
        ([A72] * 4, ["0-2", "3", "0-2"], 2, "Cortex-A72"),
    ],
    ids=["alike", "big first", "only little", "isolcpus=3", "isolcpus=1", "taskset", "cpuset"],
)
def test_the_default_core_and_its_label(tmp_path, cores, limits, core, cpu):
    facts = probed(tmp_path, cores, *limits)
    assert probe.best_core(facts) == core
    machine = probe.machine_from(facts, core)
    assert (machine.cpu, machine.features) == (cpu, set(cores[core][2].split()))


def test_the_file_that_makes_a_pis_kernel_warn_is_not_read():
    assert "/get_throttled" not in probe.conditions_script(0)


def test_zig_builds_for_apple_silicon_with_the_platforms_own_flags(tmp_path, monkeypatch):
    programs = {
        "uname": "case $1 in -m) echo arm64 ;; -s) echo Darwin ;; *) echo 24.0.0 ;; esac",
        "sysctl": "echo Apple M1",
        "sed": "",  # there is no /proc for it to read
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    mac = Native()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        mac.open()
    assert (mac.machine.cpu, mac.features) == ("Apple M1", {"aes", "sha3", "sha512"})

    workspace = Workspace(ROOT)
    catalog = Catalog(workspace)
    variant = catalog.describe(catalog.find("ntrulpr761", "neon-truncated-rader"))
    config = Config(mac.compiler("zig"), "O1", arch_flags=mac.arch_flags, features=mac.features)
    image = build(variant, config, mac)
    assert image.path.read_bytes()[:8] == bytes.fromhex("cffaedfe0c000001")  # Mach-O, arm64
