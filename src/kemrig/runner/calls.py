"""Untimed calls: a list of cases in, what each did out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kemrig.platforms.base import Observe
from kemrig.primitives.operations import Operation
from kemrig.runner.protocol import Job, Placement, Record, Reply, Runner, RunnerFailed

if TYPE_CHECKING:
    from kemrig.emulator import Span


@dataclass(frozen=True)
class Case:
    operation: Operation
    label: str  # follows the operation's name in a message
    inputs: Mapping[str, bytes] = field(default_factory=dict)  # others stay as the last call left
    seed: int | None = 1  # of the cheap generator; None goes on with the current one
    placement: Placement = "high"
    prefill: int = 0  # of the outputs
    before: tuple[str, ...] = ()  # raw commands, run when the buffers are ready
    measure_stack: bool = False  # takes up to a few hundredths of a second
    dump_stack: bool = False  # measures it too
    wipe: bool = True  # False leaves out the closing wipe of wipe.h, in code that has it
    dump_registers: bool = False  # the caller-saved ones, as the call leaves them

    def __str__(self) -> str:
        return f"{self.operation.name} {self.label}"


@dataclass(frozen=True)
class Outcome:
    case: Case
    status: int  # 0 for a function that returns nothing
    buffers: Mapping[str, bytes]
    draws: tuple[tuple[int, int], ...]  # (length, times) of the randombytes requests
    overrun: tuple[str, ...]  # the operands that were written out of bounds
    clobbered: int  # a bit for each callee-saved register that changed
    stack_depth: int  # 0 unless it was measured
    stack: bytes
    # Of the bytes that this call allocated: the most that it held at once, and those that it still
    # held on return. None in a sanitizer's build, where they cannot be counted.
    heap_peak: int | None
    heap_held: int | None
    span: "Span | None"
    registers: bytes = b""
    tape_full: int = 0  # the size of the tape of declassified bytes, if the call filled it

    def __getitem__(self, name: str) -> bytes:
        return self.buffers[name]

    @property
    def outputs(self) -> dict[str, bytes]:
        return {o.name: self.buffers[o.name] for o in self.case.operation.operands if o.is_output}


def session(runner: Runner, label: str, seed: int) -> list[Case]:
    """A round trip: each call takes its inputs from those before it.

    Each has its own random bytes. An error vector drawn from the key's may well fail to decode."""
    inputs_for = runner.primitive.inputs_for
    return [
        Case(operation, label, inputs_for(operation, seed), seed + position)
        for position, operation in enumerate(runner.operations)
    ]


def job_for(cases: Sequence[Case], watched: bool = True, spans: bool = False) -> Job:
    """Unwatched calls stay on the ordinary stack, as sanitizers need."""
    job = Job()
    if spans:
        job.add("counter model")
    for case in cases:
        add_case(job, case, watched)
    return job


def add_case(job: Job, case: Case, watched: bool) -> None:
    for operand in case.operation.operands:
        if operand.name in case.inputs or not operand.is_input:
            job.place(operand, case.placement)
        if operand.name in case.inputs:
            job.put(operand, case.inputs[operand.name])
        elif operand.direction == "out":
            job.add("fill", operand.buffer, case.prefill)
    if case.seed is not None:
        job.add("random cheap", case.seed)
    if case.dump_registers:
        job.add("capture")
    for command in case.before:
        job.add(command)
    if not case.wipe:
        job.add("wipe", 0)
    if watched and (case.measure_stack or case.dump_stack):
        job.add("paint")
    job.invoke("watch" if watched else "call", case.operation)
    if not case.wipe:
        job.add("wipe", 1)
    for operand in case.operation.operands:
        if operand.direction != "value":
            job.add("get", operand.buffer)
    if case.dump_stack:
        job.add("stack")
    if case.dump_registers:
        job.add("registers")


def call(
    runner: Runner, cases: Sequence[Case], watched: bool = True, observe: Observe = "nothing"
) -> list[Outcome]:
    try:
        reply = runner.run(job_for(cases, watched, spans=observe != "nothing"), observe)
    except RunnerFailed as failure:
        finished = sum(record["event"] == "call" for record in failure.records)
        if finished >= len(cases):
            raise
        cause = f"in {cases[finished]}: {failure.cause}"
        raise RunnerFailed(cause, failure.hint, failure.records, failure.hung) from None
    return outcomes_of(cases, reply)


def outcomes_of(cases: Sequence[Case], reply: Reply) -> list[Outcome]:
    records = (record for record in reply.records if record["event"] in ("call", "bytes"))
    spans: Sequence[Span | None] = reply.spans or [None] * len(cases)
    return [_outcome(case, records, span) for case, span in zip(cases, spans, strict=True)]


def _outcome(case: Case, records: Iterator[Record], span: "Span | None") -> Outcome:
    record = next(records)
    operands = [operand for operand in case.operation.operands if operand.direction != "value"]
    buffers = {operand.name: bytes.fromhex(next(records)["hex"]) for operand in operands}
    for operand in operands:
        if operand.length and operand.is_output:  # what lies past its length means nothing
            length = int.from_bytes(buffers[operand.length], "little")
            buffers[operand.name] = buffers[operand.name][:length].ljust(operand.size, b"\0")
    return Outcome(
        case,
        status=record["status"] if case.operation.has_status else 0,
        buffers=buffers,
        draws=tuple(zip(record["draws"][::2], record["draws"][1::2], strict=True)),
        overrun=tuple(o.name for o in operands if record["overrun"] >> o.buffer & 1),
        clobbered=record.get("clobbered", 0),
        stack_depth=record.get("stack", 0),
        stack=bytes.fromhex(next(records)["hex"]) if case.dump_stack else b"",
        heap_peak=record.get("heap"),
        heap_held=record.get("held"),
        span=span,
        registers=bytes.fromhex(next(records)["hex"]) if case.dump_registers else b"",
        tape_full=record.get("tape_full", 0),
    )
