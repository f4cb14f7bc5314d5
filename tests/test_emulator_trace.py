"""Digests, divergences and the look-up of source lines."""

import pytest
from emulator_programs import assemble, compile_c, line_of

from kemrig.core.errors import TargetError
from kemrig.emulator import Divergence, Location, Symbols, execute, first_divergence

LEAKS = """
static unsigned char input[4];
static volatile unsigned sink, table[256];
static inline void pick(unsigned secret) { sink = table[secret]; }
NOINLINE void leak_address(unsigned secret) { sink = 1; pick(secret); }
NOINLINE void leak_branch(unsigned secret) { if (secret & 1) sink = 2; }
NOINLINE void leak_division(unsigned secret) { sink = secret / (sink | 1000); }
NOINLINE void safe(unsigned secret) { sink = secret * secret; }
void _start(void)
{
    static void (*const functions[])(unsigned) = {leak_address, leak_branch, leak_division, safe};
    READ(input, sizeof input);
#pragma nounroll
    for (int k = 1; k < 4; k++) {
        unsigned secret = input[k];
        sink = 0;
        HYPERCALL(1);
        for (int i = 0; i < 100000; i++) (void)table[i & 255]; /* many batches of events */
        functions[input[0]](secret);
        HYPERCALL(2);
    }
    EXIT(0);
}
"""


@pytest.fixture(scope="module", params=["-gdwarf-4", "-gdwarf-5"])
def leaks(request, tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("leaks"), LEAKS, request.param)


@pytest.mark.parametrize(
    ("index", "kind", "function"),
    [(0, "address", "pick"), (1, "branch", "leak_branch"), (2, "division", "leak_division")],
)
def test_leak_is_located(leaks, index, kind, function):
    job = bytes([index, 4, 4, 5])
    first, same, other = (span.digest for span in execute(leaks, job, 20, "trace").spans)
    assert first == same != other
    expected = Divergence(kind, function, "program.c", line_of(LEAKS, f"void {function}"))
    assert first_divergence(leaks, job, 20, 0, 2) == expected
    assert first_divergence(leaks, job, 20, 2, 1) == expected


def test_safe_code_has_no_divergence(leaks):
    job = bytes([3, 1, 2, 3])
    assert len({span.digest for span in execute(leaks, job, 20, "trace").spans}) == 1
    with pytest.raises(TargetError, match="same trace"):
        first_divergence(leaks, job, 20, 0, 1)
    with pytest.raises(TargetError, match="did not finish span 3: exited"):
        first_divergence(leaks, job, 20, 0, 3)


# Each sees x1 = 0, then 64, with x2 = buffer + 4096 + x1 and x3 = -x1 - 1.
SENSITIVE = [
    "ldrb w0, [x20, x1]",
    "str q0, [x20, w1, uxtw #4]",
    "ldp x0, x4, [x2, #-16]!",
    "ld2 {v0.h, v1.h}[3], [x2], x4",
    "st4 {v0.8h, v1.8h, v2.8h, v3.8h}, [x2]",
    "prfm pldl1keep, [x2]",
    "dc zva, x2",
    "sdiv x0, x20, x1",
    "adr x0, 1f; add x0, x0, x1, lsr #4; br x0; 1: nop",
]
INSENSITIVE = [
    "ldrb w0, [x2, w3, sxtw]",
    "lsl x1, x1, #32; ldr x0, [x20, w1, uxtw]; udiv w0, w20, w1",
    "str x1, [x20]; ldr x0, [x20]; ldr x0, 1f; 1: cmp x1, #0; csel x0, x1, x2, eq",
    "mov x0, x20; ld1 {v0.16b}, [x0], x1",
]


def test_every_form_of_address_is_followed(tmp_path):
    body = "".join(
        f"""
        mov x21, #0
    8:  mov x1, x21; add x2, x20, #4096; add x2, x2, x1; mvn x3, x1
        hypercall 1; {code}; hypercall 2
        add x21, x21, #64; cmp x21, #128; b.ne 8b
        """
        for code in SENSITIVE + INSENSITIVE
    )
    spans = execute(assemble(tmp_path, body + "exit"), b"", 20, "trace").spans
    pairs = zip(SENSITIVE + INSENSITIVE, spans[::2], spans[1::2], strict=True)
    assert [code for code, a, b in pairs if a.digest != b.digest] == SENSITIVE


def test_search_times_out(tmp_path):
    with pytest.raises(TargetError, match="timed out"):
        first_divergence(assemble(tmp_path, "hypercall 1; b ."), b"", 0.2, 0, 1)


@pytest.mark.parametrize("debug", ["-gdwarf-4", "-gdwarf-5"])
def test_symbols_of_x86(tmp_path, debug):
    source = """volatile int sink;
    static inline void inner(void) { sink = 1; }
    void _start(void) { sink = 2; inner(); sink = 3; }
    """
    symbols = Symbols(compile_c(tmp_path, source, debug, prelude="", target="x86_64"))
    (start,) = symbols.function_starts()
    found = {symbols.locate(address) for address in range(start, start + 32)}
    assert found == {Location("_start", "source.c", 3), Location("inner", "source.c", 2)}
    assert symbols.locate(1) == Location("0x1")
