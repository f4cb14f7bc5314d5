"""Compares the branches, addresses and divisions of x86-64 calls across secrets.

The runner's stepping.c follows every instruction on the processor itself, so this needs no tool and
takes AVX-512. It sees only what the tested secrets do: a branch on one rare value escapes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kemrig.checks.secrets import comparable, indistinguishable, judge_groups, leak
from kemrig.checks.subject import Finding, NotApplicable, Subject
from kemrig.primitives.operations import Operation
from kemrig.runner.calls import Case, add_case, call
from kemrig.runner.protocol import Job, Record

DIVISION = "the operand of a division"
_WHAT = ("a branch", "a branch", "a branch", "a memory address", DIVISION)  # by stepping.h's kinds
_CHUNK_EVENTS = 2**15
_CHUNKS, _DEEP_CHUNKS = 2**13, 2**16  # the most of one call that is followed
_Watch = tuple[int | None, int | None]  # the addresses of a comparison and of an access
_ENDINGS = ("returned", "limit", "differs")  # any other says why the runner gave up


@dataclass(frozen=True)
class Difference:
    what: str
    addresses: list[int]  # in the ELF file: the instruction's, then those of the calls to it
    evidence: str

    def finding(self, subject: Subject) -> Finding:
        where, *callers = subject.binary.frames(self.addresses)
        evidence = self.evidence
        if not subject.binary.holds(self.addresses[0]):
            evidence = f"inside a library function that it calls; {evidence}"
        return leak(self.what, where, evidence, callers)


class _SteppingJob(Job):
    """Once `step` is set, that command takes the place of each call."""

    step = ""

    def invoke(self, command: str, operation: Operation) -> None:
        super().invoke(self.step or command, operation)


def stepping(subject: Subject) -> None:
    subject.require_unsanitized()
    if subject.cell.platform.machine.system != "Linux":
        raise NotApplicable("x86-64 code is stepped only on Linux")

    def judge(cases: list[Case]) -> None:
        if difference := first_difference(subject, cases):
            raise difference.finding(subject)

    judge_groups(subject, subject.runner, judge)


def _comparable_cases(subject: Subject, group: Sequence[Case]) -> list[Case]:
    outcomes = call(subject.runner, group, watched=False)
    return [group[position] for position in comparable(subject, outcomes)]


def first_difference(subject: Subject, group: Sequence[Case]) -> Difference | None:
    cases = _comparable_cases(subject, group)
    if len(cases) < 2:
        return None
    limit = _DEEP_CHUNKS if subject.deep else _CHUNKS
    steps, _ = _steps(subject, group[0], cases, limit)
    for case, step in zip(cases, steps, strict=True):
        if step["ending"] == "differs":
            return _located(subject, group[0], [cases[0], case], step["chunks"])
    if steps[0]["ending"] == "limit":
        subject.note(
            f"{cases[0].operation.name} is stepped only through its first "
            f"{limit * _CHUNK_EVENTS:,} branches and addresses"
        )
    return None


def counts_from_a_secret(subject: Subject, comparison: int) -> bool:
    """Whether that instruction ends a loop whose counter and bound have the same secret added.

    GCC turns `for (i = 0; i < 64; i++) use(secret - i)` into a loop from `secret` to `secret - 64`.
    Then both operands move with the secret, while the gap between them does not, and runs down to
    zero. A test for a rare value fails this: its gap moves, or its operands stand still.
    """
    groups = _watched(subject, (comparison, None))
    return all(_agree(steps, "gaps") for steps in groups) and any(
        steps[0]["both_ways"] and not _agree(steps, "operands") for steps in groups
    )


def indexes_from_a_secret(subject: Subject, access: int) -> bool:
    """Whether that instruction's base moves with a secret, and its index moves back as far."""
    return any(not _agree(steps, "operands") for steps in _watched(subject, (None, access)))


def _agree(steps: Sequence[Record], field: str) -> bool:
    return len({step[field] for step in steps}) == 1


def _watched(subject: Subject, watch: _Watch) -> list[list[Record]]:
    """Each group's records; or none, unless the calls of every group look alike to their end."""
    groups = []
    for group in indistinguishable(subject):
        cases = _comparable_cases(subject, group)
        if len(cases) > 1:
            steps, _ = _steps(subject, group[0], cases, _DEEP_CHUNKS, watch)
            if any(step["ending"] != "returned" for step in steps):
                return []
            groups.append(steps)
    return groups


def _located(subject: Subject, recorded: Case, pair: list[Case], chunks: int) -> Difference:
    """The runner keeps only the chunk at which a call stops, so stop at the one that differs."""
    (_, step), shift = _steps(subject, recorded, pair, chunks)
    if (step["ending"], step["chunks"]) != ("differs", chunks):
        raise NotApplicable(f"{pair[0]} does not run the same way twice")
    callers = step["callers"][:0:-1]  # the outermost is the runner's
    addresses = [address - shift for address in (step["address"], *callers)]
    return Difference(_WHAT[step["kind"]], addresses, f"{pair[0]}, against {pair[1]}")


def _steps(
    subject: Subject,
    recorded: Case,
    cases: Sequence[Case],
    chunks: int,
    watch: _Watch = (None, None),
) -> tuple[list[Record], int]:
    """A record for each case, and how far the program was loaded from its file's addresses."""
    job = _SteppingJob()
    offsets = " ".join(str((at - subject.binary.origin) % 2**64 if at else 0) for at in watch)
    job.add("origin")
    add_case(job, recorded, watched=False)  # a stepped call could not keep what it declassifies
    for position, case in enumerate(cases):
        job.step = f"step {'again' if position else 'first'} {chunks} {offsets}"
        add_case(job, replace(case, before=(*case.before, "declassify replay")), watched=False)
    origin, *records = subject.runner.run(job).records
    steps = [record for record in records if record["event"] == "step"]
    shift = origin["address"] - subject.binary.origin
    for case, step in zip(cases, steps, strict=True):
        if step["ending"] not in _ENDINGS:
            reason = step["ending"]
            if subject.binary.holds(step["address"] - shift):
                reason += f", in {subject.binary.locate(step['address'] - shift)}"
            raise NotApplicable(f"{case.operation.name} cannot be stepped: {reason}")
    return steps, shift
