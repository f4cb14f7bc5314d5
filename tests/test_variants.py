"""Every variant passes `kemrig test`, without a warning. `make matrix` adds the other compilers."""

import pytest
from support import ROOT, kemrig, needs

from kemrig.building.compilers import THIS_ARCH
from kemrig.core.workspace import Workspace
from kemrig.variants.catalog import Catalog

CATALOG = Catalog(Workspace(ROOT))
ESSENTIAL = ("round-trip", "known-answers", "memory", "registers")


def platform_for(entry):
    arch = CATALOG.describe(entry).facts["ARCH"]
    return {"aarch64": "emu-a72", "cortex-m4": "emu-m4"}.get(arch, "native")


def passes(*arguments, checks=ESSENTIAL):
    done = kemrig("test", *arguments, status=None)
    if done.returncode == 2 and "nothing selected can run" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "warning" not in done.stderr
    passed = [line for line in done.stdout.splitlines() if line.startswith("  passed:")]
    assert passed
    assert all(check in line for line in passed for check in checks)


@pytest.mark.parametrize("entry", [e for e in CATALOG.entries if e.name != "ref"], ids=str)
def test_optimised(entry):
    passes(entry.scheme, "--variant", entry.name, "-p", platform_for(entry))


@pytest.mark.parametrize("scheme", CATALOG.schemes)
def test_reference(scheme):
    passes(scheme, "--variant", "ref", "-p", "emu-a72")
    hundred_answers = ("--deep", "--check", "known-answers", "-o", "O2")
    passes(scheme, "--variant", "ref", "-p", "native", *hundred_answers, checks=["known-answers"])


@needs("qemu-aarch64", "aarch64-linux-gnu-gcc-11", "clang-14")
@pytest.mark.parametrize(
    "build",
    ["--cc gcc-11 -o O0", "--cc clang-14 -o Os", "-p qemu-aarch64", "-p qemu-aarch64-crypto"],
)
def test_a_sample_of_the_matrix(build):
    platform = [] if "-p" in build or THIS_ARCH != "aarch64" else ["-p", "emu-a72"]
    passes("ntrulpr761", "--variant", "neon-truncated-rader", *build.split(), *platform)


@pytest.mark.parametrize("build", ["avx2 -p native", "m4-good -p emu-m4"])
def test_link_time_optimisation_links_and_leaves_no_secret(build):
    checks = ("--check", "known-answers", "--check", "stack-wipe")
    passes("ntrulpr761", "--variant", *build.split(), "--lto", *checks, checks=["stack-wipe"])
