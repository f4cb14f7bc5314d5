"""Calls by the thousand: only what changes is sent, and only statuses and digests come back."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kemrig.primitives.operations import Operand
from kemrig.runner.calls import Case
from kemrig.runner.protocol import Job, Runner, RunnerFailed

_MOST_TALLIES = 64  # that common/runner/tallies.c can hold
_PATCH_GAP = 8  # unchanged bytes that are cheaper to send again than to skip


@dataclass(frozen=True)
class Tally:
    """What a call did, in brief."""

    case: Case
    status: int  # 0 for a function that returns nothing
    digests: Mapping[str, int]  # of each output
    overrun: tuple[str, ...]  # the operands that were written out of bounds

    def agrees_with(self, other: "Tally") -> bool:
        """Any two refusals agree: their outputs mean nothing."""
        if bool(self.status) != bool(other.status):
            return False
        if self.status and self.case.operation.kind == "operation":
            return True
        return self.digests == other.digests


def digest(content: bytes) -> int:
    """As the runner computes it. It tells accidents apart, and is no cryptographic hash."""
    state = len(content)
    for (word,) in struct.iter_unpack("<Q", content + bytes(-len(content) % 8)):
        state = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 32
    return state


def job_for(cases: Sequence[Case], singly: bool = False) -> Job:
    """Of a case, this follows the inputs, the seed and `before`. Buffers end at a guard page."""
    job = Job()
    placed: dict[int, Operand] = {}
    held: dict[int, bytes] = {}
    waiting = 0
    for case in cases:
        outputs = [operand for operand in case.operation.operands if operand.is_output]
        if waiting and (singly or waiting + 1 + len(outputs) > _MOST_TALLIES):
            job.add("tallies")
            waiting = 0
        for operand in case.operation.operands:
            _prepare(job, operand, case.inputs.get(operand.name), placed, held)
        if case.seed is not None:
            job.add("random cheap", case.seed)
        for command in case.before:
            job.add(command)
        job.invoke("tally", case.operation)
        for operand in outputs:
            job.add("digest", operand.buffer)
        waiting += 1 + len(outputs)
    job.add("tallies")
    return job


def _prepare(
    job: Job,
    operand: Operand,
    content: bytes | None,
    placed: dict[int, Operand],
    held: dict[int, bytes],
) -> None:
    """Readies one argument, and notes what its buffer will hold after the call."""
    number = operand.buffer
    earlier = placed.get(number)
    if not earlier or (earlier.size, earlier.direction == "value") != (operand.size, False):
        job.place(operand, "high")
        placed[number] = operand
        held.pop(number, None)
    if content is not None:
        if number in held:
            _patch(job, operand, held[number], content)
        else:
            job.put(operand, content)
        held[number] = content
    elif operand.direction == "out":
        job.add("fill", number, 0)  # or dec could pass by leaving enc's secret where it is
    if operand.direction != "in":
        held.pop(number, None)


def _patch(job: Job, operand: Operand, old: bytes, new: bytes) -> None:
    if old == new:
        return
    changed = np.flatnonzero(np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8))
    for run in np.split(changed, np.flatnonzero(np.diff(changed) > _PATCH_GAP) + 1):
        part = new[run[0] : run[-1] + 1]
        job.add("patch", operand.buffer, run[0], len(part), part.hex())


def tally(runner: Runner, cases: Sequence[Case], job: Job | None = None) -> list[Tally]:
    """Runs the cases' job. If it crashes or hangs, a second execution finds the call that does."""
    try:
        reply = runner.run(job or job_for(cases))
    except RunnerFailed:
        _name_the_failed_call(runner, cases)
        raise
    values = (v for r in reply.records if r["event"] == "tallies" for v in r["values"])
    tallies = []
    for case in cases:
        operands = case.operation.operands
        status, overrun = struct.unpack("<iI", next(values).to_bytes(8, "little"))
        digests = {operand.name: next(values) for operand in operands if operand.is_output}
        overran = tuple(operand.name for operand in operands if overrun >> operand.buffer & 1)
        tallies.append(Tally(case, status if case.operation.has_status else 0, digests, overran))
    return tallies


def _name_the_failed_call(runner: Runner, cases: Sequence[Case]) -> None:
    try:
        runner.run(job_for(cases, singly=True))
    except RunnerFailed as failure:
        finished = sum(record["event"] == "tallies" for record in failure.records)
        if finished < len(cases):
            cause = f"in {cases[finished]}: {failure.cause}"
            raise RunnerFailed(cause, failure.hint, failure.records, failure.hung) from None


def leading_to(cases: Sequence[Case], index: int) -> list[Case]:
    """A case, after the earlier ones from which its inputs come."""
    chain = [cases[index]]
    missing = inherited(cases[index])
    for case in reversed(cases[:index]):
        if not missing:
            break
        given = {o.name for o in case.operation.operands if o.is_output} | case.inputs.keys()
        if missing & given:
            chain.insert(0, case)
            missing = missing - given | inherited(case)
    return chain


def inherited(case: Case) -> set[str]:
    """The inputs that it takes from earlier calls."""
    return {o.name for o in case.operation.operands if o.is_input} - case.inputs.keys()
