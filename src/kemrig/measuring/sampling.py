"""Takes timing samples: warmed up, interleaved, and retaken when the machine was disturbed."""

import itertools
import logging
import math
import random
import time
from dataclasses import dataclass, field

import numpy as np

from kemrig.core.errors import DoesNotFit, TargetError
from kemrig.core.values import Counter
from kemrig.platforms.base import Conditions, Platform
from kemrig.primitives.operations import NOTHING, YARDSTICK, Operand, Operation
from kemrig.runner import counters
from kemrig.runner.protocol import Job, Record, Reply, Runner, RunnerFailed
from kemrig.runs.statistics import median_uncertainty
from kemrig.runs.store import EventCount, Timing

log = logging.getLogger(__name__)

FEWEST_ROUNDS, MOST_ROUNDS = 12, 500
BATCH_LIMIT = 1000  # the runner's
ROUND_LENGTH = 3_000_000  # for one operation, in the counter's unit: one or two milliseconds
MOST_PER_ROUND = 15
LONGEST_YARDSTICK = 5 * ROUND_LENGTH
EMULATED_SAMPLES = 3
STEPS_PER_READING = 200  # so that a timer's step is within the default precision
FEWEST_DISTURBED_ROUNDS = 3  # in a row, before sampling gives up


@dataclass(frozen=True)
class Policy:
    iterations: int | None = None  # samples of each operation; None samples until precise
    precision: float = 0.005
    budget: float = 20  # seconds for each scheme on each platform
    keep_throttled: bool = False


@dataclass
class Sampler:
    """One runner, and the samples taken from it so far."""

    name: str
    runner: Runner
    counter: Counter
    operations: list[Operation]
    inputs: dict[str, bytes]  # by buffer, from a round trip
    rounds: dict[str, list[list[int]]] = field(default_factory=dict)
    per_round: dict[str, int] = field(default_factory=dict)
    counted: dict[str, dict[str, int]] = field(default_factory=dict)
    repeats: dict[str, int] = field(default_factory=dict)  # calls in a reading, if more than one
    executed: dict[str, list[int]] = field(default_factory=dict)  # instructions, in each call
    event_counts: list[EventCount] = field(default_factory=list)
    retaken: int = 0
    failure: TargetError | None = None

    def place_all(self, job: Job) -> None:
        """Every buffer of a round trip, at its largest. The largest comes first, as in pqm4's RAM,
        since that decides what lies in a board's slow part."""
        largest: dict[int, Operand] = {}
        operands = [o for operation in self.runner.operations for o in operation.operands]
        for operand in sorted(operands, key=lambda o: o.size, reverse=True):
            largest.setdefault(operand.buffer, operand)
        for operand in largest.values():
            job.place(operand, "spread")

    def load(self, job: Job, operation: Operation, seed: int) -> None:
        """Adds the commands that make an operation's buffers and randomness ready."""
        rng = np.random.default_rng(seed)
        for operand in operation.operands:
            job.place(operand, "spread")
            if operand.is_input:
                job.put(operand, self.inputs.get(operand.name) or operand.random(rng))
        job.add("random cheap", seed)

    def time(self, wanted: dict[Operation, int], seed: int) -> dict[str, Record]:
        """One execution: a warm-up and then the samples, of each operation in turn."""
        records = self._execute(wanted, seed)
        for name, record in records.items():
            if name != NOTHING.name or not self.counter.step:  # an empty call can miss every tick
                counters.require_running(self.runner, self.counter, record["values"])
        return records

    def is_repeatable(self, operation: Operation) -> bool:
        """Whether one reading may cover several calls."""
        return True

    def choose_repeats(self) -> None:
        """Under a timer with a step, puts enough calls in each reading to make the step small."""
        step = self.counter.step
        short = list(filter(self.is_repeatable, self.operations)) if step else []
        while short:
            records = self._execute(dict.fromkeys(short, 3), seed=0)
            for operation in list(short):
                reading = min(records[operation.name]["values"])
                repeats = self.repeats.get(operation.name, 1)
                if reading >= STEPS_PER_READING * step:
                    short.remove(operation)
                elif repeats > counters.EMPTY_CALLS_PER_UNIT * STEPS_PER_READING * step:
                    raise counters.stopped(self.runner, self.counter)
                else:
                    growth = math.ceil(1.25 * STEPS_PER_READING * step / max(1, reading))
                    self.repeats[operation.name] = repeats * min(16, growth)

    def _execute(self, wanted: dict[Operation, int], seed: int) -> dict[str, Record]:
        job = counters.start_job(self.runner, self.counter)
        wanted = {NOTHING: MOST_PER_ROUND} | wanted
        for operation, count in wanted.items():
            self.load(job, operation, seed)
            counters.add_timing(job, operation, 1, count, self.repeats.get(operation.name, 1))
        reply, samples = self.run_timed(job)
        records = dict(zip(wanted, samples, strict=True))
        for operation, record in records.items():
            self.require_success(operation, [record])
        self._count(wanted, reply)
        return {operation.name: record for operation, record in records.items()}

    def run_timed(self, job: Job) -> tuple[Reply, list[Record]]:
        """Ends the job and runs it. Returns the record of each of its timings too."""
        counters.end_job(job, self.counter)
        reply = self.runner.run(job, "timing" if self.counter.name == "model" else "nothing")
        counters.require_started(self.runner, self.counter, reply.records)
        *samples, last = (record for record in reply.records if record["event"] == "samples")
        counters.require_running(self.runner, self.counter, last["values"])
        return reply, samples

    @staticmethod
    def require_success(operation: Operation, records: list[Record]) -> None:
        for record in records:
            if operation.kind == "operation" and record["status"]:
                cause = f"{operation.name} returned {record['status']} while timed"
                raise RunnerFailed(cause, "code that fails gets no figure", [], hung=False)

    def _count(self, wanted: dict[Operation, int], reply: Reply) -> None:
        """Keeps the emulator's counts, less the harness's own."""
        if not reply.spans:
            return
        last = -1
        for operation, count in wanted.items():
            last += 1 + count
            span, empty = reply.spans[last], reply.spans[MOST_PER_ROUND]
            self.counted[operation.name] = {
                "instructions": span.instructions - empty.instructions,
                "multiply_floor": span.multiply,
            }
            calls = reply.spans[last + 1 - count : last + 1]
            executed = self.executed.setdefault(operation.name, [])
            executed += [call.instructions - empty.instructions for call in calls]

    def keep(self, records: dict[str, Record]) -> None:
        for name, record in records.items():
            if name != YARDSTICK.name:
                self.retaken += record["retaken"]
            if record["values"]:
                self.rounds.setdefault(name, []).append(record["values"])

    def taken(self, operation: Operation) -> int:
        return sum(map(len, self.rounds.get(operation.name, [])))

    def timing(self, operation: Operation) -> Timing:
        empty_calls = [value for values in self.rounds.get(NOTHING.name, []) for value in values]
        counted = self.counted.get(operation.name, {})
        return Timing(
            operation=operation.name,
            kind=operation.kind,
            calls=operation.calls,
            repeats=self.repeats.get(operation.name, 1),
            rounds=self.rounds[operation.name],
            overhead=counters.overhead(self.counter, empty_calls),
            instructions=counted.get("instructions"),
            multiply_floor=counted.get("multiply_floor"),
        )

    def timings(self) -> list[Timing]:
        return [self.timing(operation) for operation in self.operations]

    def sample_exactly(self, policy: Policy) -> list[str]:
        """A model or a bare board has no noise: samples differ only in their random inputs.
        Returns the reason for each operation that did not fit."""
        return self.sample_each(list(self.operations), policy)

    def sample_each(self, operations: list[Operation], policy: Policy) -> list[str]:
        left_out = []
        for operation in operations:
            headline = operation.kind == "operation"
            total = policy.iterations or (EMULATED_SAMPLES if headline else 1)
            try:
                while (missing := total - self.taken(operation)) > 0:
                    seed = 1 + self.taken(operation)
                    self.keep(self.time({operation: min(missing, MOST_PER_ROUND)}, seed))
            except DoesNotFit as error:
                self.operations.remove(operation)
                left_out.append(f"{operation.name} is not timed: {error.cause}")
        return left_out


def sample_interleaved(
    platform: Platform, samplers: list[Sampler], policy: Policy, with_yardstick: bool = False
) -> list[Conditions]:
    """Each round runs every sampler, in a new order, so that drift touches all alike. Sets
    `failure` on those that fail. Returns the machine's conditions over the kept rounds."""
    shuffler = random.Random(0)
    for sampler in samplers:
        if not sampler.per_round and not sampler.failure:
            _pilot(sampler, with_yardstick)
    deadline = time.monotonic() + policy.budget
    seen: list[Conditions] = []
    disturbance = None
    disturbed: list[float] = []  # when each round ended, since the last undisturbed one
    before = platform.conditions()
    for number in itertools.count(1):
        alive = [sampler for sampler in samplers if not sampler.failure]
        late = time.monotonic() > deadline
        if all(_is_done(sampler, policy, late) for sampler in alive):
            break
        if disturbance and _is_lasting(disturbed, policy):
            for sampler in alive:
                if not _is_done(sampler, policy, late):
                    sampler.failure = disturbance
            break
        scheme = alive[0].name.partition("/")[0]
        log.info("%s: %s, round %d", platform.name, scheme, number, extra={"fleeting": number > 1})
        results = _run_round(shuffler.sample(alive, len(alive)), number, policy)
        after = platform.conditions()
        disturbance = _disturbance(platform, before, after, results, policy)
        disturbed = [*disturbed, time.monotonic()] if disturbance else []
        if was_throttled(before, after) and not policy.keep_throttled:
            for sampler, records in results:
                sampler.retaken += sum(len(records[o.name]["values"]) for o in sampler.operations)
            time.sleep(min(1, policy.budget / 10))  # to cool
            after = platform.conditions()
        else:
            for sampler, records in results:
                sampler.keep(records)
            seen += [before, after]
        before = after
    return seen


def _pilot(sampler: Sampler, with_yardstick: bool) -> None:
    """Sizes the readings and the rounds, and keeps no sample."""
    try:
        sampler.choose_repeats()
        records = sampler.time(dict.fromkeys(sampler.operations, 1), seed=0)
        if with_yardstick:
            _size_yardstick(sampler, max(max(r["values"], default=0) for r in records.values()))
    except RunnerFailed as failure:
        sampler.failure = failure
        return
    for name, record in records.items():
        fitting = ROUND_LENGTH // max([1, *record["values"]])
        sampler.per_round[name] = max(1, min(MOST_PER_ROUND, fitting))


def _size_yardstick(sampler: Sampler, longest: int) -> None:
    """As long as the longest operation, so that whatever pre-empts the one pre-empts the other."""
    step = sampler.counter.step
    trial = max(16, step // 50)  # a call takes over 200 ns, so even a coarse timer ticks
    sampler.repeats[YARDSTICK.name] = trial
    readings = sampler.time({YARDSTICK: 3}, seed=0)[YARDSTICK.name]["values"]
    one = max(1, min(readings, default=ROUND_LENGTH) // trial)
    length = max(min(longest, LONGEST_YARDSTICK), STEPS_PER_READING * step)
    sampler.repeats[YARDSTICK.name] = max(trial, length // one)


def _run_round(
    samplers: list[Sampler], seed: int, policy: Policy
) -> list[tuple[Sampler, dict[str, Record]]]:
    results = []
    for sampler in samplers:
        wanted = {o: _round_size(sampler, o, policy) for o in sampler.operations}
        if YARDSTICK.name in sampler.repeats:
            wanted[YARDSTICK] = 1
        try:
            results.append((sampler, sampler.time(wanted, seed)))
        except RunnerFailed as failure:
            sampler.failure = failure
    return results


def _is_lasting(disturbed: list[float], policy: Policy) -> bool:
    """Whether round after round has been spoilt, for as long as the whole budget."""
    enough = len(disturbed) >= FEWEST_DISTURBED_ROUNDS
    return enough and disturbed[-1] - disturbed[0] > policy.budget


def _round_size(sampler: Sampler, operation: Operation, policy: Policy) -> int:
    if policy.iterations is None:
        return sampler.per_round[operation.name]
    share = min(BATCH_LIMIT, math.ceil(policy.iterations / (2 * FEWEST_ROUNDS)))
    return min(share, policy.iterations - sampler.taken(operation))


def _is_done(sampler: Sampler, policy: Policy, late: bool) -> bool:
    if NOTHING.name not in sampler.rounds:
        return False
    if policy.iterations is not None:
        return all(sampler.taken(o) >= policy.iterations for o in sampler.operations)
    rounds = min(len(sampler.rounds.get(o.name, [])) for o in sampler.operations)
    if late or rounds >= MOST_ROUNDS:
        return rounds >= 3
    # The operations decide. A profile may be of kernels alone, and then those do.
    deciding = [o for o in sampler.operations if o.kind == "operation"] or sampler.operations
    return rounds >= FEWEST_ROUNDS and all(
        median_uncertainty(sampler.rounds[o.name]) <= policy.precision for o in deciding
    )


def was_throttled(before: Conditions, after: Conditions) -> bool:
    changed = before.throttle_history != after.throttle_history
    return bool(before.throttled or after.throttled or changed)


def _disturbance(
    platform: Platform,
    before: Conditions,
    after: Conditions,
    results: list[tuple[Sampler, dict[str, Record]]],
    policy: Policy,
) -> TargetError | None:
    """What kept the round from yielding its samples, if anything did."""
    if was_throttled(before, after) and not policy.keep_throttled:
        return TargetError(
            f"{platform.name} was throttled for a whole time budget",
            "cool it and check its power supply, raise --budget, or pass --keep-throttled",
        )
    for sampler, records in results:
        if any(record["retaken"] and not record["values"] for record in records.values()):
            return counters.never_ours(platform.name, sampler.counter)
    return None
