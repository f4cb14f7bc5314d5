"""Many calls at once, and their comparison with the reference."""

import hashlib
from collections.abc import Iterator, Sequence

from kemrig.checks.subject import Answers, Finding, Subject
from kemrig.runner import bulk
from kemrig.runner.bulk import Tally
from kemrig.runner.calls import Case
from kemrig.runner.protocol import Runner

_CALLS_PER_EXECUTION = 1000  # keeps the longest run within the timeout


def tally(subject: Subject, cases: Sequence[Case]) -> list[Tally]:
    """The statuses and digests that the build under test gives."""
    tallies = _remembered(subject.runner, subject.answers, cases)
    for one in tallies:
        if one.overrun:
            raise Finding(f"{one.case} writes outside {one.overrun[0]}")
    return tallies


def tally_reference(subject: Subject, cases: Sequence[Case]) -> list[Tally]:
    """Those that the reference gives. The cells of a run share its answers."""
    reference = subject.require_same_sizes()
    return _remembered(reference.runner, reference.answers, cases)


def _remembered(runner: Runner, answers: Answers, cases: Sequence[Case]) -> list[Tally]:
    tallies = []
    for part in _parts(cases):
        job = bulk.job_for(part)
        key = hashlib.sha256(job.encode()).digest()
        if key not in answers:
            answers[key] = bulk.tally(runner, part, job)
        tallies += answers[key]
    return tallies


def compare(subject: Subject, cases: Sequence[Case], got: Sequence[Tally] | None = None) -> None:
    """As Subject.compare. The first call that differs is made again, to say how."""
    theirs = tally_reference(subject, cases)
    ours = got or tally(subject, cases)
    differing = [i for i in range(len(cases)) if not ours[i].agrees_with(theirs[i])]
    if not differing:
        return
    count = f"{len(differing):,} of {len(cases):,} calls differ"
    try:
        subject.compare(bulk.leading_to(cases, differing[0]))
    except Finding as finding:
        raise Finding(f"{finding}\n{count}") from None
    raise Finding(
        f"{cases[differing[0]]} differs from {subject.require_same_sizes().variant.name} only "
        f"after other calls: the code keeps state, or changes its inputs\n{count}"
    )


def _parts(cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    """Cuts only where no later case needs what an earlier one left."""
    cuts = []
    needed: set[str] = set()
    for index in reversed(range(len(cases))):
        case = cases[index]
        given = {o.name for o in case.operation.operands if o.is_output} | case.inputs.keys()
        needed = needed - given | bulk.inherited(case)
        if not needed:
            cuts.append(index)
    start = 0
    for cut in reversed(cuts):
        if cut - start >= _CALLS_PER_EXECUTION:
            yield cases[start:cut]
            start = cut
    if cases:
        yield cases[start:]
