"""Which sources ML-KEM's vector recipes choose, and which processors they refuse."""

from types import SimpleNamespace

import pytest
from support import ROOT, write_variant

from kemrig.core.workspace import Workspace
from kemrig.plan.cells import obstacle
from kemrig.variants.catalog import Catalog

HASWELL = {"avx2", "bmi1", "bmi2", "popcnt"}
SKYLAKE_X = HASWELL | {"avx512f", "avx512bw", "avx512vl"}


def described(root, name):
    catalog = Catalog(Workspace(root))
    return catalog.describe(catalog.find("ml-kem-512", name))


@pytest.mark.parametrize(
    ("name", "features", "reason"),
    [
        ("avx2", HASWELL, None),
        ("avx512", SKYLAKE_X, "the processor lacks avx512_vbmi2, avx512vbmi"),
        ("avx512", SKYLAKE_X | {"avx512vbmi", "avx512_vbmi2"}, None),
    ],
)
def test_a_skip_names_the_missing_extensions(name, features, reason):
    machine = SimpleNamespace(arch="x86_64", features=features)
    platform = SimpleNamespace(name="native", board="native", machine=machine)
    assert obstacle(described(ROOT, name), platform) == reason


@pytest.mark.parametrize(
    ("slot", "source", "hashing", "has_hints"),
    [
        ("PARSE", "", "lanes/hashing.c", True),
        ("SAMPLE", "", "in_turn.c", True),
        ("PKE", "", "in_turn.c", True),
        ("ARITHMETIC", "void ntt(poly *f) {}", "lanes/hashing.c", False),
        ("ARITHMETIC", "void ntt_hinted(poly *f, unsigned hints) {}", "lanes/hashing.c", True),
    ],
)
def test_no_shortcut_bypasses_a_variants_own_code(tmp_path, slot, source, hashing, has_hints):
    settings, files = f"{slot} := ./own.c", {"own.c": f'#include "poly.h"\n{source}\n'}
    write_variant(tmp_path, "mine", settings, files, "ml-kem-512", "avx2/avx2")
    variant = described(tmp_path, "mine")
    assert variant.words("HASHING") == [hashing]
    assert ("-DMLKEM_HINTS" in variant.words("DEFINES")) == has_hints
