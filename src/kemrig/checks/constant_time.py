"""Compares the emulator's traces of the compiled code across secrets."""

from kemrig.checks.secrets import comparable, indistinguishable, leak
from kemrig.checks.subject import NotApplicable, Subject
from kemrig.platforms.cortex_m.base import EmulatedM4
from kemrig.platforms.emulated import Embedded, EmulatedA72
from kemrig.runner.calls import call, job_for
from kemrig.runner.protocol import Runner

_WHAT = {
    "branch": "a branch",
    "address": "a memory address",
    "division": "the operand of a division",
}


def constant_time(subject: Subject) -> None:
    """A static AArch64 runner is the same file on a board and in the emulator."""
    from kemrig import emulator  # slow to import

    config, platform = subject.cell.config, subject.cell.platform
    subject.require_unsanitized()
    if isinstance(platform, Embedded):
        tracer = platform
    elif config.compiler.target == "m4":
        raise NotApplicable(f"the tracer runs the same objects with -p {EmulatedM4.name}")
    elif platform.machine.arch == "aarch64" and config.compiler.target == "static":
        tracer = EmulatedA72()
    else:
        raise NotApplicable("the tracer runs only static AArch64 builds; add -p emu-a72")
    if config.features:
        raise NotApplicable("the tracer runs only what a Pi 4 has; add -p emu-a72")

    runner = Runner(tracer, subject.runner.image, subject.runner.timeout)
    for cases in indistinguishable(subject):
        outcomes = call(runner, cases, observe="trace")
        digests = [outcome.span.digest for outcome in outcomes if outcome.span]
        first, *others = comparable(subject, outcomes)
        for other in others:
            if digests[other] != digests[first]:
                job = job_for(cases[: other + 1], spans=True).encode()
                at = emulator.first_divergence(
                    runner.image.path, job, runner.timeout, first, other, core=tracer.model
                )
                where = emulator.Location(at.function, at.file, at.line)
                raise leak(_WHAT[at.kind], where, f"{cases[first]}, against {cases[other]}")
