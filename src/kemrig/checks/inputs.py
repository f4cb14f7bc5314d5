"""Ways to spoil or vary the inputs of a call, whatever the primitive."""

from collections.abc import Iterator
from dataclasses import replace

from kemrig.checks.subject import Subject
from kemrig.runner.calls import Case


def altered(content: bytes, index: int, mask: int) -> bytes:
    return content[:index] + bytes([content[index] ^ mask]) + content[index + 1 :]


def garbage(subject: Subject, field: str, length: int) -> Iterator[tuple[str, bytes]]:
    yield "an all-zero", bytes(length)
    yield "an all-0xff", b"\xff" * length
    rng = subject.rng(f"garbage {field}")
    for _ in range(10 if subject.deep else 2):
        yield "a random", rng.bytes(length)


def across_random_bytes(subject: Subject, case: Case) -> list[Case]:
    """Inverting a stream shows a leak of any one bit, which other streams may happen to share."""
    seeds = subject.seeds("secrets", 8 if subject.deep else 2)
    first, *others = [replace(case, label=f"with seed {seed}", seed=seed) for seed in seeds]
    inverted = replace(first, label="with those bytes inverted", before=("random inverted",))
    return [first, inverted, *others]
