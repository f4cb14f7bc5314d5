"""Times operations whose time depends on their inputs, such as signing that retries.

A trip calls each operation once, as pqm4 does: a new key, a new message, new random bytes. Trip n
has the same inputs for every build in every run, and a round repeats the same trips.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from kemrig.core.errors import DoesNotFit
from kemrig.measuring.sampling import MOST_PER_ROUND, Policy, Sampler
from kemrig.primitives.operations import NOTHING, Operation
from kemrig.runner import counters
from kemrig.runner.protocol import Job, Record, Reply, RunnerFailed
from kemrig.runs.statistics import summarise
from kemrig.runs.store import Timing

log = logging.getLogger(__name__)

# Lengths are in the counter's unit.
FEWEST_TRIPS, MOST_TRIPS = 4, 1024  # on a machine with noise
ROUND_LENGTH = 1_000_000_000  # of all the trips there
FEWEST_ROUNDS = 3  # so that each input has an undisturbed reading
SLOW_TRIP = 100_000_000  # a longer one gets no warm-up, and fewer trips follow it
# Without noise: the trips that show whether the time varies at all, and those taken if it does.
QUICK_TRIPS, SLOW_TRIPS = (8, 64), (3, 16)
_WARM_UP = 0  # its seed; those of the trips count from 1


@dataclass
class TripSampler(Sampler):
    """Of an operation, it takes `trips` samples at a time, whatever count and seed are asked for.
    Kernels are timed as by any sampler."""

    trips: range = range(1, 2)
    warms_up: bool = False

    def _execute(self, wanted: dict[Operation, int], seed: int) -> dict[str, Record]:
        others = {o: count for o, count in wanted.items() if o.kind != "operation"}
        records = super()._execute(others, seed) if others else {}
        if timed := {o.name for o in wanted if o.kind == "operation"}:
            made = self._make_trips()
            records |= {name: made[name] for name in (NOTHING.name, *timed)}
        return records

    def _make_trips(self) -> dict[str, Record]:
        operations = self.runner.operations
        seeds = [_WARM_UP, *self.trips] if self.warms_up else list(self.trips)
        job = counters.start_job(self.runner, self.counter)
        counters.add_timing(job, NOTHING, 1, MOST_PER_ROUND, 1)
        self.place_all(job)  # once, so that every call finds what the last one left
        for seed in seeds:
            for position, operation in enumerate(operations):
                self._add_call(job, operation, seed, position)
        reply, (empty, *samples) = self.run_timed(job)

        records = {NOTHING.name: empty}
        for position, operation in enumerate(operations):
            own = samples[position :: len(operations)]
            self.require_success(operation, own)
            own = own[-len(self.trips) :]
            values = [value for record in own for value in record["values"]]
            records[operation.name] = {
                # A round that has lost a reading no longer lines up with the others.
                "values": values if len(values) == len(own) else [],
                "retaken": sum(record["retaken"] for record in own),
                "shares": list(map(sum, zip(*(r["shares"] for r in own), strict=True))),
            }
            if reply.spans:
                self._count_trips(operation, position, reply)
        return records

    def _add_call(self, job: Job, operation: Operation, seed: int, position: int) -> None:
        inputs = self.runner.primitive.inputs_for(operation, seed)
        for operand in operation.operands:
            if content := inputs.get(operand.name):
                job.add("patch", operand.buffer, 0, len(content), content.hex())
        job.add("random cheap", len(self.runner.operations) * seed + position)
        counters.add_timing(job, operation, 0, 1, 1)

    def _count_trips(self, operation: Operation, position: int, reply: Reply) -> None:
        """Keeps the means of the emulator's counts, less the harness's own."""
        empty, *spans = reply.spans[MOST_PER_ROUND:-1]
        spans = spans[position :: len(self.runner.operations)][-len(self.trips) :]
        executed = self.executed.setdefault(operation.name, [])
        earlier = self.counted.get(operation.name, {}).get("multiply_floor", 0) * len(executed)
        executed += [span.instructions - empty.instructions for span in spans]
        self.counted[operation.name] = {
            "instructions": round(sum(executed) / len(executed)),
            "multiply_floor": round((earlier + sum(s.multiply for s in spans)) / len(executed)),
        }

    def is_repeatable(self, operation: Operation) -> bool:
        return operation.kind != "operation"

    def taken(self, operation: Operation) -> int:
        if operation.kind != "operation":
            return super().taken(operation)
        is_steady = len(self.rounds.get(operation.name, [])) >= FEWEST_ROUNDS
        return len(self.trips) if is_steady else 0

    def timing(self, operation: Operation) -> Timing:
        timing = super().timing(operation)
        return timing.model_copy(update={"by_input": operation.kind == "operation"})

    def trip_length(self, records: dict[str, Record]) -> float:
        """On average, for the operations that are timed."""
        values = [records[o.name]["values"] for o in self.operations if o.kind == "operation"]
        return sum(sum(each) / len(each) for each in values if each)

    def choose_a_few_trips(self) -> None:
        """Enough that no one input's retries decide a figure, unless they are slow."""
        if self.trip_length(self.time(dict.fromkeys(self.operations, 1), seed=0)) < SLOW_TRIP:
            self.trips, self.warms_up = range(1, QUICK_TRIPS[0] + 1), True

    def sample_exactly(self, policy: Policy) -> list[str]:
        """One round holds every trip."""
        timed = [o for o in self.operations if o.kind == "operation"]
        left_out = []
        try:
            if timed:
                self._take_trips(timed, policy)
        except DoesNotFit as error:
            self.operations = [o for o in self.operations if o not in timed]
            left_out = [f"{o.name} is not timed: {error.cause}" for o in timed]
        kernels = [o for o in self.operations if o not in timed]
        return left_out + self.sample_each(kernels, policy)

    def _take_trips(self, timed: list[Operation], policy: Policy) -> None:
        wanted = dict.fromkeys(timed, 1)

        def count() -> int:
            return len(self.rounds.get(timed[0].name, [[]])[0])

        def keep(records: dict[str, Record]) -> None:
            for name, record in records.items():
                self.rounds.setdefault(name, [[]])[0] += record["values"]

        def extend_to(total: int) -> None:
            while count() < total:
                step = QUICK_TRIPS[0] if self.warms_up else 1
                self.trips = range(count() + 1, min(count() + step, total) + 1)
                log.info(
                    "%s on %s: trip %d of %d",
                    *(self.name, self.runner.platform.name, self.trips[-1], total),
                    extra={"fleeting": self.warms_up},
                )
                keep(self.time(wanted, seed=0))

        if not count():
            first = self.time(wanted, seed=0)
            self.warms_up = self.trip_length(first) < SLOW_TRIP
            if not self.warms_up:
                keep(first)
            else:
                self.executed.clear()
        few, many = QUICK_TRIPS if self.warms_up else SLOW_TRIPS
        extend_to(policy.iterations or few)
        margins = [summarise(self.timing(operation)).spread for operation in timed]
        if not policy.iterations and max(margins) > policy.precision:
            extend_to(many)


def agree_on_trips(samplers: Sequence[Sampler], count: int | None, most: int = MOST_TRIPS) -> None:
    """Gives all the same trips: `count`, or as many as the slowest makes in a round's length.
    Sets `failure` on those that fail."""
    tripping = [s for s in samplers if isinstance(s, TripSampler) and s.operations]
    longest = 1.0
    for sampler in tripping:
        sampler.trips = range(1, FEWEST_TRIPS + 1)
        try:
            records = sampler.time(dict.fromkeys(sampler.operations, 1), seed=0)
        except RunnerFailed as failure:
            sampler.failure = failure
        else:
            longest = max(longest, sampler.trip_length(records))
    fitting = FEWEST_TRIPS
    while 2 * fitting <= min(most, ROUND_LENGTH / longest):
        fitting *= 2
    for sampler in tripping:
        sampler.trips = range(1, (count or fitting) + 1)
        sampler.warms_up = longest < SLOW_TRIP
