"""Compares the emulator's traces of the compiled code across secrets."""

from kemrig.calls import call, job_for
from kemrig.checks.secrets import indistinguishable
from kemrig.checks.subject import Finding, NotApplicable, Subject
from kemrig.platforms.emulated import EmulatedA72
from kemrig.protocol import Runner

_WHAT = {
    "branch": "a branch",
    "address": "a memory address",
    "division": "the operand of a division",
}


def constant_time(subject: Subject) -> None:
    """A static AArch64 runner is the same file on a board and in the emulator."""
    from kemrig import emulator  # slow to import

    config = subject.cell.config
    if config.instrument:
        raise NotApplicable("a sanitizer's own checks branch on data")
    if subject.cell.platform.machine.arch != "aarch64" or config.compiler.target != "static":
        raise NotApplicable("the tracer runs only static AArch64 builds; add -p emu-a72")
    if config.features:
        raise NotApplicable("the tracer runs only what a Pi 4 has; add -p emu-a72")

    runner = Runner(EmulatedA72(), subject.runner.image, subject.runner.timeout)
    for cases in indistinguishable(subject):
        first, *others = call(runner, cases, observe="trace")
        for position, other in enumerate(others, start=1):
            assert first.span and other.span
            if other.span.digest != first.span.digest:
                job = job_for(cases[: position + 1], spans=True).encode()
                leak = emulator.first_divergence(
                    runner.image.path, job, runner.timeout, 0, position
                )
                raise Finding(
                    f"{_WHAT[leak.kind]} depends on a secret, in {leak.function} at "
                    f"{leak.file}:{leak.line}\n({first.case}, against {other.case}; if the value "
                    "is public, pass it to declassify() from ct.h)"
                )
