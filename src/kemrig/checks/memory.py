"""Does it keep to its buffers and to the calling convention?"""

from dataclasses import replace

from kemrig.building.compilers import ARMV7EM
from kemrig.checks.cases import cases_of
from kemrig.checks.subject import Finding, Subject, differing_element
from kemrig.runner.calls import Outcome
from kemrig.runner.protocol import Placement

# In the order of the runner's bits.
_CALLEE_SAVED = {
    "aarch64": [
        *(f"x{n}" for n in range(19, 30)),
        *(f"d{n} (the low half of v{n})" for n in range(8, 16)),
    ],
    ARMV7EM: [*(f"r{n}" for n in range(4, 12)), *(f"s{n}" for n in range(16, 32))],
    "x86_64": ["rbx", "rbp", "r12", "r13", "r14", "r15"],
}
_ARRANGEMENTS: dict[Placement, tuple[str, int]] = {
    "high": ("each buffer ending at a guard page", 0x00),
    "low": ("each buffer starting at a guard page", 0xFF),
    "odd": ("each buffer at an odd address", 0xA5),
}


def _arranged(subject: Subject) -> list[list[Outcome]]:
    """The same calls, once for each arrangement, with outputs that start out different."""
    cases = cases_of(subject).every_path(subject, subject.seeds("memory", 1)[0])
    return [
        subject.call(
            [
                replace(case, label=f"with {label}", placement=placement, prefill=prefill)
                for case in cases
            ]
        )
        for placement, (label, prefill) in _ARRANGEMENTS.items()
    ]


def memory(subject: Subject) -> None:
    """A stray read or write hits a guard page, and the runner dies; the rest is judged here."""
    first, *others = _arranged(subject)
    for outcome in subject.seen:
        _keeps_to_its_outputs(outcome)
    for outcomes in others:
        for a, b in zip(first, outcomes, strict=True):
            _writes_every_byte(a, b)


def _keeps_to_its_outputs(outcome: Outcome) -> None:
    if outcome.overrun:
        raise Finding(f"{outcome.case} writes outside {outcome.overrun[0]}")
    for operand in outcome.case.operation.operands:
        given = outcome.case.inputs.get(operand.name)
        if operand.direction == "in" and given is not None and outcome[operand.name] != given:
            where, now, before = differing_element(operand, outcome[operand.name], given)
            raise Finding(f"{outcome.case} changes its input: {where} was {before} and is {now}")


def _writes_every_byte(a: Outcome, b: Outcome) -> None:
    for name, content in a.outputs.items():
        for index, pair in enumerate(zip(content, b[name], strict=True)):
            if pair == (a.case.prefill, b.case.prefill):
                raise Finding(f"{a.case.operation.name} never writes {name} byte {index}")
            if pair[0] != pair[1]:
                raise Finding(
                    f"{b.case}: {name} byte {index} depends on where the buffers lie, or on what "
                    "the output held before"
                )


def registers(subject: Subject) -> None:
    subject.require_unsanitized()
    if not set(subject.operations) <= {outcome.case.operation for outcome in subject.seen}:
        _arranged(subject)
    names = _CALLEE_SAVED[subject.cell.platform.machine.arch]
    for outcome in subject.seen:
        if lost := [name for bit, name in enumerate(names) if outcome.clobbered >> bit & 1]:
            raise Finding(f"{outcome.case} does not restore the callee-saved {', '.join(lost)}")
