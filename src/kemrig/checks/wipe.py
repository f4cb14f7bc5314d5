"""What an operation leaves on the stack and in the registers must not depend on its secrets."""

from collections.abc import Iterator
from dataclasses import replace

from kemrig.building.compilers import ARMV7EM
from kemrig.checks.secrets import judge_groups
from kemrig.checks.subject import Finding, Subject
from kemrig.runner.calls import Case, Outcome


def _numbered(prefix: str, count: int, size: int) -> dict[str, int]:
    return {f"{prefix}{number}": size for number in range(count)}


# The bytes of each register, in the order of common/runner/capture.S.
_REGISTERS = {
    "x86_64": dict.fromkeys(("rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"), 8)
    | _numbered("k", 8, 8)
    | _numbered("xmm", 32, 64),
    "aarch64": _numbered("x", 19, 8) | _numbered("v", 32, 16),
    ARMV7EM: _numbered("r", 4, 4) | {"r12": 4, "apsr": 4} | _numbered("s", 16, 4),
}


def stack_wipe(subject: Subject) -> None:
    subject.promises("wipes-stack")
    subject.require_unsanitized()

    def judge(group: list[Case]) -> None:
        pair = [
            replace(case, dump_stack=True, dump_registers=True) for case in (group[0], group[-1])
        ]
        unbound = []
        if subject.cell.config.compiler.target == "hosted":
            unbound = [replace(case, before=(*case.before, "unbind")) for case in pair]
        # The first call of all may differ: it can fill a table.
        _, first, second, *through_linker = subject.call([pair[0], *pair, *unbound])

        name = first.case.operation.name
        if residue := _stack_residue(first, second):
            raise Finding(
                f"{name} leaves {residue}\n(wipe deeper: in a family's variant, raise the *_STACK "
                "bounds that its recipe sets)"
            )
        if left := list(_differing_registers(subject, first, second)):
            raise Finding(
                f"{name} leaves secret-dependent values in {', '.join(left)}\n(a signal would "
                "write them to the stack; clear them last, as DEFINE_WIPE in wipe.h does)"
            )
        if through_linker and (residue := _stack_residue(*through_linker)):
            raise Finding(
                f"a process's first {name} leaves {residue}\n(the dynamic linker saves the "
                "registers there at the first call of a library function such as memset; wipe "
                "deeper and without such calls, as DEFINE_WIPE in wipe.h does)"
            )

    judge_groups(subject, subject.runner, judge)


def _stack_residue(first: Outcome, second: Outcome) -> str | None:
    pairs = zip(reversed(first.stack), reversed(second.stack), strict=False)
    left = [depth for depth, (a, b) in enumerate(pairs, start=1) if a != b]
    if not left:
        return None
    return f"{len(left)} secret-dependent bytes on the stack, {left[0]} to {left[-1]} bytes deep"


def _differing_registers(subject: Subject, first: Outcome, second: Outcome) -> Iterator[str]:
    start = 0
    for name, size in _REGISTERS[subject.cell.platform.machine.arch].items():
        if first.registers[start : start + size] != second.registers[start : start + size]:
            yield name
        start += size
