"""Small freestanding programs for the emulator's tests."""

import subprocess
import sys

ASSEMBLY = """
.arch armv8.5-a+crypto+sha3+sve+dotprod
.macro syscall number
    mov x8, #\\number
    svc #0
.endm
.macro hypercall request
    mov x0, #\\request
    syscall 0x4b00
.endm
.macro function name
    .type \\name, %function
    \\name:
.endm
.macro exit
    mov x0, #0
    syscall 93
.endm
.bss
.balign 4096
buffer: .skip 1 << 18
.text
.globl _start
function _start
    adrp x20, buffer
"""

C = """
static inline long sys(long number, long a, long b, long c, long d)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}
#define READ(to, length) sys(63, 0, (long)(to), length, 0)
#define WRITE(from, length) sys(64, 1, (long)(from), length, 0)
#define EXIT(status) sys(94, status, 0, 0, 0)
#define MMAP(length) (char *)sys(222, 0, length, 3, 0x22)
#define MPROTECT(at, length, access) sys(226, (long)(at), length, access, 0)
#define HYPERCALL(request) sys(0x4b00, request, 0, 0, 0)
#define NOINLINE __attribute__((noinline))
#line 1 "program.c"
"""


def _link(source, *flags, target="aarch64"):
    image = source.with_suffix(".elf")
    command = [sys.executable, "-m", "ziglang", "cc", "-target", f"{target}-linux-none"]
    command += ["-nostdlib", "-static", "-g", *flags, source, "-o", image]
    subprocess.run(command, check=True, timeout=120)
    return image


def assemble(folder, body):
    """`body` follows _start, with x20 pointing at a buffer of 256 KiB."""
    source = folder / "program.s"
    source.write_text(ASSEMBLY + body + "\n")
    return _link(source)


def compile_c(folder, body, *flags, prelude=C, target="aarch64"):
    """`body` is program.c, and its first line is line 1."""
    source = folder / "source.c"
    source.write_text(prelude + body)
    flags = ("-O2", "-ffreestanding", "-fno-stack-protector", *flags)
    return _link(source, *flags, target=target)


def line_of(body, text):
    (number,) = (k for k, line in enumerate(body.splitlines(), 1) if text in line)
    return number
