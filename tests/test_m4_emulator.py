"""The embedded Cortex-M4, on small Thumb programs."""

import random
import struct
import subprocess

import pytest
from support import ROOT

from kemrig import emulator
from kemrig.building import compilers
from kemrig.emulator.cores.cortex_m4 import CORTEX_M4
from kemrig.platforms.cortex_m.base import EmulatedM4

NUCLEO = CORTEX_M4.on("nucleo-l4r5zi")
PRELUDE = """
.syntax unified
.thumb
.macro syscall number
    movw r12, #\\number
    svc #0
.endm
.macro function name
    .type \\name, %function
    \\name:
.endm
.macro span secret, body
    ldr r6, =\\secret
    ldr r1, =\\body
    bl in_span
.endm
.bss
.balign 4096
buffer: .skip 1 << 16
.text
function in_span
    push {r4, lr}
    movs r0, #1
    syscall 0x4b00
    blx r1
    movs r0, #2
    syscall 0x4b00
    pop {r4, pc}
.globl _start
function _start
    ldr r7, =buffer
"""


def link(folder, text, *others):
    (folder / "program.S").write_text(text)
    tools = compilers.resolve("zig", compilers.ARMV7EM, "m4").variables
    sources = ["program.S", *(ROOT / "common" / name for name in others)]
    flags = f"{EmulatedM4().arch_flags} -O2 -fno-builtin -g -c"
    script = f'{tools["CC"]} {flags} -I "$0" "$@" && {tools["LINK"]} *.o -o program'
    subprocess.run(["sh", "-c", script, ROOT / "common", *sources], cwd=folder, check=True)
    return folder / "program"


def program(folder, *bodies, secrets=(0,)):
    """A span for each body and secret, with the secret in r6 and a buffer at r7."""
    spans = "".join(f"span {s}, body{n}\n" for n in range(len(bodies)) for s in secrets)
    functions = "".join(
        f".balign 4\nfunction body{n}\n{body}\nbx lr\n" for n, body in enumerate(bodies)
    )
    return link(folder, f"{PRELUDE}{spans}movs r0, #0\nsyscall 93\n.ltorg\n{functions}")


def spans(image, observe):
    done = emulator.execute(image, b"", 60, observe)
    assert (done.fault, done.status) == (None, 0)
    return done.spans


COSTS = {
    "adds r0, r1; smlad r0, r1, r2, r3; umull r0, r1, r2, r3; muls r0, r1": 4,
    "ldr r0, [r7]": 2,
    "ldr r0, [r7]; ldrh r1, [r7, #2]; ldrsb.w r2, [r7, #1]; vldr s0, [r7]": 5,
    "str r7, [r7]; nop; ldr r0, [r7]; ldr r1, [r0]": 6,
    "ldr r0, [r7]; str r0, [r7, #4]": 2,
    "str r0, [r7]; ldr r0, [r7, #4]": 4,
    "str r0, [r7, #4]; strb.w r0, [r7, #300]; vstr s0, [r7]": 3,
    "str r0, [r7, r6]": 2,
    "ldr r0, [r7]; str.w r0, [r7, r6, lsl #2]": 3,
    "ldrd r0, r1, [r7]; strd r0, r1, [r7, #8]": 6,
    "push {r4-r6}; pop {r4-r6}": 9,
    "ldm r7, {r0-r3, r8}; vpush {d8-d9}; vpop {s16-s19}": 17,
    "vmov r0, s0; vmov r0, r1, s2, s3": 3,
    "ldr r0, [r7, #2]": 3,
    "ldr r0, [r7, #1]": 4,
    "strh r0, [r7, #1]": 2,
    "mov r1, r7; nop; ldr r0, [r1], #1": 4,
    # An address waits for a register that the previous instruction wrote, and for no other.
    "mov r1, r7; ldr r0, [r1]": 4,
    "mov r8, r7; ldm r8, {r0, r1}": 5,
    "movs r1, #4; ldr r0, [r7, r1]; lsls r1, r1, #1; str r0, [r7, r1]": 8,
    "uxtb r1, r6; ldr r0, [r7, r1]; add.w r1, r7, #4; str r0, [r1]": 7,
    "sub sp, #8; str r0, [sp]; add sp, #8": 4,
    "umull r1, r2, r6, r6; ldr r0, [r7, r1]; umull r1, r2, r6, r6; ldr r0, [r7, r2]": 8,
    "adds r0, #1; str r0, [r7]; vmov s14, r7; ldr r0, [r7]": 5,
    "cmp r7, #1; ldr r0, [r7]; tst r7, r0; ldr r0, [r7]; cmp.w r7, #256; ldr r0, [r7]": 9,
    "ldr r0, [r7], #4; ldr r1, [r7, #-4]!": 4,
    "str r0, [r7], #4; str r1, [r7, #-4]!": 2,
    "str r0, [r7], #4; ldr r1, [r7, #-4]!": 4,
    "str r0, [r7, #-0]; ldr r1, [r7]": 4,
    "udiv r0, r7, r7": 7,
    # A branch takes longer the later its target is known.
    "b 1f; nop; 1:": 2,
    "cmp r6, #0; bne 1f; nop; 1: beq.w 2f; nop; 2:": 5,
    "cbnz r7, 1f; nop; 1:": 3,
    "adr r0, 1f; adds r0, #1; bx r0; nop; 1:": 5,
    "adr r0, 1f; adds r0, #1; push {r0}; pop {pc}; nop; 1:": 10,
    "tbb [pc, r6]; .byte 2, 0; nop; 1:": 6,
    # Fetch falls behind 32-bit instructions that straddle words.
    "b 1f; nop; 1: add.w r0, r0, #1": 3,
    "b 1f; nop; nop; 1: add.w r0, r0, #1": 4,
    "nop; nop; ldr r0, [r7]; nop; .rept 6; add.w r1, r1, #1; .endr": 11,
    "nop; nop; ldr r0, [r7]; .rept 6; add.w r1, r1, #1; .endr; nop": 12,
    # An `it` folds into a 16-bit instruction, and an access that it skips takes one cycle.
    "cmp.w r6, #0; it ne; ldmne r7, {r0-r3, r8}": 3,
    "cmp r6, #0; itete eq; moveq r0, #1; movne.w r0, #2; moveq r0, #3; movne r0, #4": 5,
    "cmp r6, #0; it ne; bxne lr; it eq; beq 1f; nop; 1:": 4,
}


def test_each_instruction_has_its_documented_cost(tmp_path):
    settled = ".rept 8; nop; .endr; {}; .rept 8; nop; .endr"  # with fetch well ahead
    empty, *others = spans(program(tmp_path, *map(settled.format, ["", *COSTS])), "timing")
    assert {body: s.cycles - empty.cycles for body, s in zip(COSTS, others, strict=True)} == COSTS
    assert others[0].multiply == 3
    assert all(sum(span.pipes.values()) == span.cycles for span in others)


def test_a_load_waits_when_it_changes_the_bank_of_ram(tmp_path):
    waits = {
        "ldr r0, [r7]; str r0, [sp, #-4]": 0,
        "ldr r0, [sp]; ldr r1, [sp, #4]": 1,
        "ldr r0, [sp]; nop; ldr r1, [sp, #4]": 2,
        "ldr r0, [sp]; ldr r1, [r7]; ldr r2, [sp]": 3,
        "ldr r0, [sp]; nop; ldr r1, [r7]": 1,
        "str r0, [sp, #-4]; ldr r1, [sp]": 0,
        "str r0, [sp, #-4]; ldr r1, [r7]": 1,
        "ldm sp, {r0, r1}": 1,
    }
    image = program(tmp_path, *waits)
    waiting = emulator.execute(image, b"", 60, "timing", core=NUCLEO).spans
    pairs = zip(waiting, spans(image, "timing"), strict=True)
    assert [a.cycles - b.cycles for a, b in pairs] == [*waits.values()]


@pytest.mark.parametrize(
    ("buffer_kib", "waits"), [(4, [1, 1, 1, 0]), (300, [1, 1, 0, 0]), (500, [0, 0, 0, 0])]
)
def test_a_buffer_and_then_the_stack_fill_the_slow_ram(tmp_path, buffer_kib, waits):
    size = 1024 * buffer_kib
    make_buffer = f"""movs r0, #0; ldr r1, ={size}; movs r2, #0; movs r3, #0x22; syscall 222
        ldr r8, ={size - 4}; add r8, r0; movs r2, #3; syscall 226"""
    reads = [f"sub r0, sp, #{1024 * kib}; nop; ldr r0, [r0]" for kib in (100, 200, 456)]
    image = program(tmp_path, make_buffer, "ldr r0, [r8]", *reads)
    waiting = emulator.execute(image, b"", 60, "timing", core=NUCLEO).spans
    pairs = zip(waiting[1:], spans(image, "timing")[1:], strict=True)
    assert [a.cycles - b.cycles for a, b in pairs] == waits


def test_a_profile_follows_calls_and_every_kind_of_return(tmp_path):
    body = """push {r4, lr}; bl outer; bl outer; pop {r4, pc}
        function outer; push {lr}; bl inner; ldr pc, [sp], #4
        function inner; cmp r6, #0; it ne; bxne lr; nop"""
    (span,) = spans(program(tmp_path, body), "profile")
    ((outer,),) = [node.children for node in span.tree.children]
    assert [(n.name, n.calls) for n in (outer, *outer.children)] == [("outer", 2), ("inner", 2)]
    assert span.tree.total_cycles == span.cycles


def test_a_profile_follows_a_return_that_ends_two_calls(tmp_path):
    body = """push {r4, lr}; bl outer; bl later; pop {r4, pc}
        function outer; push {r4, lr}; bl inner; udf #0
        function inner; pop {r4, pc}
        function later; nop"""
    (span,) = spans(program(tmp_path, body), "profile")
    (called,) = span.tree.children
    assert [node.name for node in called.children] == ["outer", "later"]


@pytest.mark.parametrize("observe", ["nothing", "timing", "trace"])
def test_a_first_access_inside_an_it_block_leaves_later_code_unconditional(tmp_path, observe):
    body = """add r1, r7, #0x8000; movs r4, #0; cmp r6, #0
        itee eq; ldreq r0, [r1]; movne r0, #0; movne r0, #0
        b 1f; nop
        1: add.w r4, r4, #1; add.w r4, r4, #1; add.w r4, r4, #1
        cmp r4, #3; beq 2f; udf #0; 2:"""
    assert len(spans(program(tmp_path, body), observe)) == 1


FAULTS = {
    "adds r7, #2; ldrd r0, r1, [r7]": "unaligned",
    "adds r7, #1; stm r7!, {r0, r1}": "unaligned",
    "adds r7, #2; vldr s0, [r7]": "unaligned",
    "adds r7, #2; cmp r6, #0; itt eq; ldmeq r7, {r0, r1}; moveq r0, r1": "unaligned",
    "str r0, [r6]": "write to 0x0 (unmapped)",
    "udf #7": "undefined instruction 'udf #7'",
    ".inst.w 0xee300b00": "'vadd.f64 d0, d0, d0', which the Cortex-M4 lacks",
}


@pytest.mark.parametrize("body", FAULTS)
def test_what_faults_on_the_core_faults_here(tmp_path, body):
    image = program(tmp_path, body)
    for observe in ("nothing", "timing", "trace"):
        fault = emulator.execute(image, b"", 60, observe).fault
        assert FAULTS[body] in fault and "body0 at program.S" in fault


# Long enough that the log of events fills, and the engine is stopped among IT blocks.
PREAMBLE = """movw r5, #50000
    0: tst r5, #1; itte eq; ldreq r0, [r7]; streq r0, [r7]; ldrne r0, [r7]; subs r5, #1; bne 0b
"""
LEAKS = {
    "cbz r6, 1f; nop; 1:": "branch",
    "cmp r6, #0; it eq; bxeq lr": "branch",
    "ldrb r0, [r7, r6]": "address",
    "add r1, r7, r6; ldm r1, {r0, r1}": "address",
    "cmp r6, #0; it eq; ldreq r0, [r7]": "address",
    "udiv r0, r6, r7": "division",
    "sdiv r0, r7, r6": "division",
    "cmp r6, #0; ite eq; moveq r0, #1; movne.w r0, #2; umull r0, r1, r6, r6": None,
}


@pytest.mark.parametrize("body", LEAKS)
def test_traces_differ_where_time_could(tmp_path, body):
    image = program(tmp_path, f"{PREAMBLE} function tail; {body}", secrets=(0, 0, 4))
    first, same, other = (span.digest for span in spans(image, "trace"))
    assert first == same
    assert (first != other) == bool(LEAKS[body])
    if LEAKS[body]:
        found = emulator.first_divergence(image, b"", 60, 0, 2)
        assert (found.kind, found.function) == (LEAKS[body], "tail")


# Reads r0 to r3, a function's index and 256 bytes, makes the call, and writes them all back.
CALLER = """
    1: movs r0, #0; mov r1, r7; movw r2, #276; syscall 63
    cbz r0, 2f
    ldm r7, {{r0-r4}}; {1}
    adr r5, table; ldr r4, [r5, r4, lsl #2]; blx r4; stm r7, {{r0-r3}}
    movs r0, #1; mov r1, r7; movw r2, #276; syscall 64; b 1b
    2: syscall 93
    .balign 4
    table: .word {0}
"""


def test_the_runner_s_64_bit_helpers(tmp_path):
    names = ["__aeabi_llsl", "__aeabi_llsr", "__aeabi_lasr", "__aeabi_uldivmod"]
    image = link(tmp_path, PRELUDE + CALLER.format(", ".join(names), ""), "hal/m4/aeabi.S")
    rng, cases = random.Random(1), []
    for count in range(64):
        x, divisor = rng.getrandbits(64), rng.getrandbits(count + 1) | 1 << count
        signed = x - (x >> 63 << 64)
        cases += [(x, count, 0, (x << count) % 2**64), (x, count, 1, x >> count)]
        cases += [(x, count, 2, (signed >> count) % 2**64), (x, divisor, 3, *divmod(x, divisor))]
    for divisor in (1, 0xFFFF, 0x8000FFFF, 0x80000000, 0xFFFFFFFF, 0x7FFF_FFFF, 0x4000_7FFF):
        near = [(divisor << 32) - 1, (divisor << 32) - (1 << 16), (divisor << 16) - 1, 2**64 - 1]
        cases += [(x, divisor, 3, *divmod(x, divisor)) for x in [*near, 0, divisor]]
    job = b"".join(struct.pack("<QQI256x", *case[:3]) for case in cases)
    output = emulator.execute(image, job, 60).stdout
    for case, got in zip(cases, struct.iter_unpack("<QQ260x", output), strict=True):
        assert got[: len(case) - 3] == case[3:]


def test_the_runner_s_copies_and_fills(tmp_path):
    relocate = "add r0, r7; cmp r4, #2; it ne; addne r1, r7"
    text = PRELUDE + CALLER.format("memcpy, memmove, memset", relocate)
    image = link(tmp_path, text, "hal/m4/string.c")
    rng, job, wanted = random.Random(1), b"", []
    for length in [*range(100)] * 3:
        for index in range(3):
            data = bytearray(rng.randbytes(256))
            to, source = rng.randrange(24), rng.randrange(24) + 128 * (index == 0)
            job += struct.pack("<5I", 20 + to, 20 + source, length, 0, index) + data
            filled = [20 + source] * length
            data[to : to + length] = filled if index == 2 else data[source : source + length]
            wanted.append((data,))
    assert list(struct.iter_unpack("20x256s", emulator.execute(image, job, 60).stdout)) == wanted
