"""The fraction of each operation that goes to hashing, AES and randombytes."""

import statistics
from dataclasses import replace

from kemrig.core.values import Image
from kemrig.measuring.sampling import Sampler
from kemrig.primitives import operations
from kemrig.primitives.operations import NOTHING
from kemrig.runner import counters
from kemrig.runner.protocol import Record

PRIMITIVES = ("sha2", "sha3", "aes", "randombytes")  # as in common/share.h
ROUNDS = 5


def shares(sampler: Sampler, instrumented: Image) -> dict[str, dict[str, float]]:
    """By operation, then primitive. A primitive that was never entered has no entry."""
    runner = replace(sampler.runner, image=instrumented)
    kem = operations.kem_operations(sampler.runner.sizes)
    twin = Sampler(sampler.name, runner, sampler.counter, list(kem), sampler.inputs)
    twin.choose_repeats()
    rounds = 1 if runner.platform.deterministic else ROUNDS
    seen: dict[str, dict[str, list[float]]] = {}
    for seed in range(1, rounds + 1):
        records = twin.time(dict.fromkeys(kem, 1), seed)
        overhead = counters.overhead(twin.counter, records.pop(NOTHING.name)["values"] or [0])
        for name, record in records.items():
            for primitive, share in _shares_in(record, overhead).items():
                seen.setdefault(name, {}).setdefault(primitive, []).append(share)
    return {
        name: {primitive: round(statistics.median(s), 5) for primitive, s in found.items()}
        for name, found in seen.items()
    }


def _shares_in(record: Record, overhead: int) -> dict[str, float]:
    """Each entry into a primitive reads the counter twice, and its share holds one reading."""
    spent, entries = record["shares"][: len(PRIMITIVES)], record["shares"][len(PRIMITIVES) :]
    total = sum(record["values"]) - (2 * sum(entries) + 1) * overhead
    return {
        primitive: min(1, max(0, time - count * overhead) / total)
        for primitive, time, count in zip(PRIMITIVES, spent, entries, strict=True)
        if count and total > 0
    }
