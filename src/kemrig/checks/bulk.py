"""Many calls at once, and their comparison with the reference."""

import hashlib
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from kemrig.checks.cost import cost, nominal
from kemrig.checks.subject import Answers, Finding, Subject
from kemrig.core import process
from kemrig.core.errors import KemrigError
from kemrig.platforms.emulated import Embedded
from kemrig.platforms.native import Native
from kemrig.primitives.operations import Operation
from kemrig.runner import bulk
from kemrig.runner.bulk import Tally
from kemrig.runner.calls import Case
from kemrig.runner.protocol import Runner

_FREE_CORES = threading.BoundedSemaphore(os.cpu_count() or 1)  # shared by all the cells
_CALLS_PER_EXECUTION = 1000
# Nominal seconds of one execution: enough to hide the cost of starting it.
_EMULATED_SECONDS, _NATIVE_SECONDS = 2.0, 0.5
_SHARE_OF_TIMEOUT = 1 / 20  # that an execution is meant to take, since a busy machine is slower

_Answering = Callable[[Sequence[Case]], list[Tally]]


def tally(subject: Subject, cases: Sequence[Case]) -> list[Tally]:
    """The statuses and digests that the build under test gives."""
    return _within_bounds(_remembered(subject, subject.runner, subject.answers, cases))


def tally_once(subject: Subject, cases: Sequence[Case], as_dear_as: Operation) -> list[Tally]:
    """The same, for inputs that are too large to remember."""
    runner = subject.runner
    parts = list(_parts(cases, _calls_per_execution(subject, runner, [as_dear_as])))
    return _within_bounds(_joined(runner, lambda part: bulk.tally(runner, part), parts))


def _within_bounds(tallies: list[Tally]) -> list[Tally]:
    for one in tallies:
        if one.overrun:
            raise Finding(f"{one.case} writes outside {one.overrun[0]}")
    return tallies


def tally_reference(subject: Subject, cases: Sequence[Case]) -> list[Tally]:
    """Those that the reference gives. The cells of a run share its answers."""
    reference = subject.require_same_sizes()
    return _remembered(subject, reference.runner, reference.answers, cases)


def _remembered(
    subject: Subject, runner: Runner, answers: Answers, cases: Sequence[Case]
) -> list[Tally]:
    def answer(part: Sequence[Case]) -> list[Tally]:
        job = bulk.job_for(part)
        key = hashlib.sha256(job.encode()).digest()
        if key not in answers:
            answers[key] = bulk.tally(runner, part, job)
        return answers[key]

    calls = _calls_per_execution(subject, runner, [case.operation for case in cases])
    return _joined(runner, answer, list(_parts(cases, calls)))


def _joined(runner: Runner, answer: _Answering, parts: Sequence[Sequence[Case]]) -> list[Tally]:
    # A board is reserved for this thread, and has one runner at a time.
    each = map if runner.platform.is_board else _side_by_side
    return [tally for tallies in each(answer, parts) for tally in tallies]


def _side_by_side(answer: _Answering, parts: Sequence[Sequence[Case]]) -> Iterator[list[Tally]]:
    """The first part to fail in their order is reported, whichever fails soonest."""
    errors: dict[int, KemrigError] = {}

    def attempt(number: int) -> list[Tally]:
        with _FREE_CORES:
            if all(number < failed for failed in list(errors)):
                try:
                    return answer(parts[number])
                except KemrigError as error:
                    errors[number] = error
        return []

    done = dict(process.parallel(attempt, range(len(parts))))
    if errors:
        raise errors[min(errors)]
    return (done[number] for number in range(len(parts)))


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


def _calls_per_execution(subject: Subject, runner: Runner, operations: Sequence[Operation]) -> int:
    """Few enough that only a hang reaches the timeout, however short that is, and that
    slow calls can share the cores."""
    if not operations:
        return _CALLS_PER_EXECUTION
    calls = Counter(operations)
    share = _SHARE_OF_TIMEOUT * runner.timeout
    if isinstance(runner.platform, Embedded) and runner is subject.runner:
        share = min(share, _EMULATED_SECONDS)
        seconds = sum(count * cost(subject, op) for op, count in calls.items())
    else:
        if isinstance(runner.platform, Native):
            share = min(share, _NATIVE_SECONDS)
        seconds = sum(count * nominal(subject, runner, op) for op, count in calls.items())
    fitting = int(len(operations) * share / seconds)
    return max(1, min(fitting, _CALLS_PER_EXECUTION))


def _parts(cases: Sequence[Case], calls: int) -> Iterator[Sequence[Case]]:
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
        if cut - start >= calls:
            yield cases[start:cut]
            start = cut
    if cases:
        yield cases[start:]
