"""Stack and heap figures, and what is said when the stack runs out."""

import json

import pytest
import toy_kem
from support import ROOT, kemrig, needs

from kemrig.building.build import build
from kemrig.core.values import Config
from kemrig.core.workspace import Workspace
from kemrig.platforms.cortex_m.base import EmulatedM4
from kemrig.platforms.emulated import EmulatedA72, Qemu
from kemrig.platforms.native import Native
from kemrig.runner.calls import Case, call
from kemrig.runner.protocol import Job, Runner, RunnerFailed
from kemrig.variants.catalog import Catalog

MIB = 1 << 20

# Its dec takes a frame whose size ct gives, and touches the lowest byte, or all of them.
PROBE = """
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "api.h"
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk)
{
    static void *kept;
    void *a = malloc(1000), *b = calloc(20, 100), *c = aligned_alloc(64, 640), *d;
    KEEP(a); KEEP(b); KEEP(c);
    int error = posix_memalign(&d, 32, 300);
    a = realloc(a, 5000);
    KEEP(a); KEEP(d);
    free(b); free(a); free(d); free(c); free(kept);
    kept = malloc(77);
    KEEP(kept);
    return error;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) { return 0; }

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk)
{
    uint32_t size;
    memcpy(&size, ct, 4);
    uint8_t frame[size];
    KEEP(frame);
    memset(frame, 0, ct[4] ? size : 1);
    KEEP(frame);
    return 0;
}
"""
PLATFORMS = [
    pytest.param((Native, "gcc"), id="hosted", marks=needs("gcc")),
    pytest.param((Native, "zig"), id="static"),
    pytest.param((Qemu, "zig"), id="qemu", marks=needs("qemu-aarch64")),
    pytest.param((EmulatedA72, "zig"), id="emu-a72"),
    pytest.param((EmulatedM4, "zig"), id="emu-m4"),
]


@pytest.fixture(scope="module", params=PLATFORMS)
def runner(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    makefile = "SOURCES = $(VARIANT_DIR)/kem.c\nINCLUDES = $(VARIANT_DIR)\n"
    makefile += "LIBC_SOURCES = $(if $(filter-out hosted,$(TARGET)),compat/libc.c)\n"
    files = {"api.h": toy_kem.SIZES + toy_kem.DECLARATIONS, "kem.c": PROBE}
    files["Makefile"] = makefile + "include $(KEMRIG)/mk/variant.mk\n"
    toy_kem.write(folder / "crypto_kem" / "toy" / "ref", files)
    workspace = Workspace(folder)
    workspace.build = ROOT / "build"
    catalog, (kind, cc) = Catalog(workspace), request.param
    platform = kind()
    platform.open()
    config = Config(platform.compiler(cc), arch_flags=platform.arch_flags)
    image = build(catalog.describe(catalog.find("toy", "ref")), config, platform)
    return Runner(platform, image, 120)


def frame(runner, size, full=False, measured=True):
    dec = runner.operations[2]
    ct = (size.to_bytes(4, "little") + bytes([full])).ljust(32, b"\0")
    return Case(dec, f"with {size} bytes", {"ct": ct, "sk": bytes(32)}, measure_stack=measured)


def test_every_frame_up_to_the_limit_is_measured(runner):
    sizes = [2 * MIB, 1024, 8 * MIB, 1024]
    cases = [frame(runner, size) for size in sizes]
    # A call that is not measured must not count towards the next.
    cases += [frame(runner, 3 * MIB, measured=False), frame(runner, 2 * MIB, full=True)]
    first = frame(runner, 16, full=True)  # binds memset
    *sparse, unmeasured, full = call(runner, [first, *cases])[1:]
    for outcome, size in zip([*sparse, full], [*sizes, 2 * MIB], strict=True):
        assert size <= outcome.stack_depth < size + 256
    assert unmeasured.stack_depth == 0


def test_the_ordinary_stack_holds_as_much(runner):
    assert call(runner, [frame(runner, 8 * MIB)], watched=False)[0].status == 0


@pytest.mark.parametrize(
    ("size", "watched"), [(8 * MIB + 80000, True), (100 * MIB, True), (20 * MIB, False)]
)
def test_an_overflow_is_named_with_the_limit(runner, size, watched):
    if not watched and isinstance(runner.platform, Qemu):
        size = 9 * MIB + 2048  # QEMU's own guard is one page
    with pytest.raises(RunnerFailed, match=r"in dec .*stack overflow: the limit is 8 MiB"):
        call(runner, [frame(runner, size, measured=False)], watched)


def test_another_fault_is_no_overflow(runner):
    job = Job()
    job.add("value 0 0 watch dec 3 0 0 0")
    with pytest.raises(RunnerFailed, match=r"SIGSEGV|read from 0x[04] "):
        runner.run(job)


@pytest.mark.parametrize("watched", [True, False])
def test_heap_is_counted_for_the_call_that_took_it(runner, watched):
    keypair = Case(runner.operations[0], "")
    outcomes = call(runner, [keypair, keypair, frame(runner, 16, measured=False)], watched)
    peak = 5000 + 2000 + 640 + 300
    assert [(o.heap_peak, o.heap_held) for o in outcomes] == [(peak, 77), (peak, 77), (0, 0)]


def bench(folder, *arguments):
    kemrig("bench", *arguments, "--nospeed", "--nohashing", "--output", "run.json", cwd=folder)
    return json.loads((folder / "run.json").read_text())["measurements"]


def test_a_drop_in_has_its_heap_stored_and_no_wipe_to_leave_out(tmp_path):
    body = 'void *volatile p = malloc(4321); printf("%p", p); free(p); shake128(out, 32, in, 32);'
    digest = toy_kem.digest_by("fips202.h stdio.h stdlib.h", body)
    toy_kem.write(tmp_path / "code", toy_kem.plain(**{"digest.c": digest}))
    measurements = bench(tmp_path, "--impl", "toy=code", "-p", "native", "-p", "emu-m4")
    assert len(measurements) == 2
    for measured in measurements:
        assert measured["heap"] == {"keypair": 4321, "enc": 4321, "dec": 4321}
        assert measured["stack_without_wipe"] == measured["stack"] != {}


def test_growth_beneath_the_wipe_shows_in_a_new_variant(tmp_path):
    kemrig("new", "ntrulpr653", "mine", cwd=tmp_path)
    selection = ["ntrulpr653", "--variant", "mine", "-p", "native"]
    (before,) = bench(tmp_path, *selection)
    (source,) = (tmp_path / "crypto_kem" / "ntrulpr653" / "mine").glob("*.c")
    text = source.read_text()
    body = text.index("{", text.index("void rq_mul_small(")) + 1
    growth = 'char more[512] = {0}; __asm__ volatile("" : : "r"(more) : "memory");'
    source.write_text(text[:body] + growth + text[body:])
    (tmp_path / "run.json").unlink()
    (after,) = bench(tmp_path, *selection)
    assert after["stack"] == before["stack"]
    depths = [measured["stack_without_wipe"]["dec"] for measured in (before, after)]
    assert depths[0] + 400 < depths[1] < after["stack"]["dec"]
