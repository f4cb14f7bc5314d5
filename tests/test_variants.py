"""Every variant passes `kemrig test`, without a warning. `make matrix` has the rest."""

import pytest
from support import ROOT, kemrig, needs

from kemrig.building.compilers import THIS_ARCH
from kemrig.core.workspace import Workspace
from kemrig.variants.catalog import Catalog

CATALOG = Catalog(Workspace(ROOT))
ESSENTIAL = ("round-trip", "known-answers", "memory", "registers")
# The cheapest size of each recipe gets the whole default suite, and the others what size can break.
# known-answers makes a round trip, and compares the secrets of rejected ciphertexts.
WHOLE = ("ml-kem-512", "lightsaber", "ntruhps2048509", "sntrup761", "ntrulpr653")
BY_SIZE = ("known-answers", "stack-wipe", "memory", "registers")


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


def only(*checks):
    return [f"--check={check}" for check in checks]


def test_every_recipe_gets_the_whole_suite():
    def recipes(entries):
        facts = [CATALOG.describe(entry).facts for entry in entries]
        return {(each["FAMILY"], each["RECIPE"]) for each in facts}

    assert recipes(e for e in CATALOG.entries if e.scheme in WHOLE) == recipes(CATALOG.entries)


@pytest.mark.parametrize("entry", [e for e in CATALOG.entries if e.name != "ref"], ids=str)
def test_optimised(entry):
    selection = (entry.scheme, "--variant", entry.name, "-p", platform_for(entry))
    if entry.scheme in WHOLE:
        passes(*selection, checks=(*ESSENTIAL, "reference", "rejection", "edge-keys"))
    else:
        passes(*selection, *only(*BY_SIZE, "kernels"), checks=(*BY_SIZE, "kernels"))


@pytest.mark.parametrize("scheme", CATALOG.schemes)
def test_reference(scheme):
    selection = (scheme, "--variant", "ref", "-p", "emu-a72")
    if scheme in WHOLE:
        passes(*selection)
    else:
        passes(*selection, *only(*BY_SIZE), checks=BY_SIZE)
    hundred_answers = ("--deep", "--check", "known-answers", "-o", "O2")
    passes(scheme, "--variant", "ref", "-p", "native", *hundred_answers, checks=["known-answers"])


@needs("qemu-aarch64", "aarch64-linux-gnu-gcc-11", "clang-14")
@pytest.mark.parametrize(
    "build",
    ["--cc gcc-11 -o O0", "--cc clang-14 -o Os", "-p qemu-aarch64", "-p qemu-aarch64-crypto"],
)
def test_a_sample_of_the_matrix(build):
    platform = [] if "-p" in build or THIS_ARCH != "aarch64" else ["-p", "emu-a72"]
    selection = ("ntrulpr761", "--variant", "neon-truncated-rader", *build.split(), *platform)
    checks = (*BY_SIZE, "kernels", "constant-time")
    passes(*selection, *only(*checks), checks=checks)


@pytest.mark.parametrize("build", ["avx2 -p native", "m4-good -p emu-m4"])
def test_link_time_optimisation_links_and_leaves_no_secret(build):
    checks = ("--check", "known-answers", "--check", "stack-wipe")
    passes("ntrulpr761", "--variant", *build.split(), "--lto", *checks, checks=["stack-wipe"])
