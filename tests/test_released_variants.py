"""Users keep the variants that `kemrig new` wrote for them, which use our headers by name.

Those in data/ are what it wrote at commit 6f6c528. Never edit them: mend the tree instead.
"""

import shutil

import pytest
from in_process import kemrig
from support import ROOT

RELEASED = ROOT / "tests" / "data" / "variants-6f6c528"


@pytest.mark.parametrize(
    ("scheme", "variant", "platform"),
    [
        ("ntruhps2048509", "o-ref-CODEC", "native"),
        ("ntrulpr761", "o-neon-good-thomas-MUL", "emu-a72"),
        ("ml-kem-512", "o-neon-SAMPLE", "emu-a72"),
    ],
)
def test_a_released_variant_gives_the_known_answers(tmp_path, scheme, variant, platform):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    selection = [scheme, "--variant", variant, "-p", platform]
    done = kemrig("test", *selection, "--check", "known-answers", cwd=tmp_path)
    assert variant in done.stdout
