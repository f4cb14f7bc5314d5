"""The fraction of each operation that goes to hashing, AES and randombytes."""

import statistics
from dataclasses import replace

from kemrig.core.values import Image
from kemrig.measuring.sampling import Sampler
from kemrig.measuring.trips import TripSampler
from kemrig.primitives.operations import NOTHING
from kemrig.runner import counters
from kemrig.runner.protocol import Record

HELPERS = ("sha2", "sha3", "aes", "randombytes")  # as in common/share.h
ROUNDS = 5


def shares(sampler: Sampler, instrumented: Image) -> dict[str, dict[str, float]]:
    """By operation, then helper. A helper that was never entered has no entry."""
    runner = replace(sampler.runner, image=instrumented)
    timed = sampler.runner.operations
    twin = type(sampler)(sampler.name, runner, sampler.counter, list(timed), sampler.inputs)
    if isinstance(twin, TripSampler):
        twin.choose_a_few_trips()
    twin.choose_repeats()
    rounds = 1 if runner.platform.deterministic else ROUNDS
    seen: dict[str, dict[str, list[float]]] = {}
    for seed in range(1, rounds + 1):
        records = twin.time(dict.fromkeys(timed, 1), seed)
        overhead = counters.overhead(twin.counter, records.pop(NOTHING.name)["values"] or [0])
        for name, record in records.items():
            for helper, share in _shares_in(record, overhead).items():
                seen.setdefault(name, {}).setdefault(helper, []).append(share)
    return {
        name: {helper: round(statistics.median(s), 5) for helper, s in found.items()}
        for name, found in seen.items()
    }


def _shares_in(record: Record, overhead: int) -> dict[str, float]:
    """Each entry into a helper reads the counter twice, and its share holds one reading."""
    spent, entries = record["shares"][: len(HELPERS)], record["shares"][len(HELPERS) :]
    total = sum(record["values"]) - (2 * sum(entries) + len(record["values"])) * overhead
    return {
        helper: min(1, max(0, time - count * overhead) / total)
        for helper, time, count in zip(HELPERS, spent, entries, strict=True)
        if count and total > 0
    }
