"""Each declared kernel against the reference's, on operands that random tests would never draw."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kemrig import operations
from kemrig.calls import Case
from kemrig.checks.subject import NotApplicable, Reference, Subject
from kemrig.operations import Operand, Operation
from kemrig.protocol import Placement

Values = NDArray[np.int64]

_PLACEMENTS: tuple[Placement, ...] = ("high", "low", "odd")
_PERIODS = (3, 4, 16, 17, 48, 96)  # those that the transforms' stages add up in step
_CASES = 24
_SLOW_CASES = 6  # for inversions
_EXTREMES = ("all highest", "all lowest", "alternating")


def _patterns(operand: Operand, rng: np.random.Generator) -> dict[str, Values]:
    low, high = operand.limits
    index = np.arange(operand.count)
    patterns = {
        "random": rng.integers(low, high, operand.count, endpoint=True),
        "all highest": np.full(operand.count, high),
        "all lowest": np.full(operand.count, low),
        "alternating": np.where(index % 2, low, high),
        "zero": 0 * index,
        "only the top": np.where(index == operand.count - 1, high, 0),
        "one": np.where(index == 0, 1, 0),
        "random extremes": rng.choice([low, high], operand.count),
        "sparse": np.where(rng.random(operand.count) < 0.02, high, 0),
    }
    for period in _PERIODS:
        patterns[f"blocks of {period}"] = np.where(index // period % 2, low, high)
        patterns[f"period {period}"] = np.resize(rng.choice([low, high], period), operand.count)
    return patterns


def cases_for(subject: Subject, kernel: Operation, limit: int) -> Iterator[Case]:
    rng = subject.rng(f"kernel {kernel.name}")
    inputs = [operand for operand in kernel.operands if operand.is_input]
    if not inputs:
        yield Case(kernel, "with no input")
        return
    names = list(_patterns(inputs[0], rng))
    mixed = itertools.product(_EXTREMES, repeat=2) if len(inputs) > 1 else ()
    choices = [(name,) * len(inputs) for name in names[:4]]
    choices += [(a,) * (len(inputs) - 1) + (b,) for a, b in mixed if a != b]
    choices += [(name,) * len(inputs) for name in names[4:]]
    while len(choices) < limit:
        choices.append(tuple(rng.choice(["random"] * len(names) + names, len(inputs))))
    for number, choice in enumerate(choices[:limit]):
        contents = {
            operand.name: operand.pack(_patterns(operand, rng)[name])
            for operand, name in zip(inputs, choice, strict=True)
        }
        placement = _PLACEMENTS[number % len(_PLACEMENTS)]
        yield Case(
            kernel, f"of {' and '.join(choice)}", contents, placement=placement, prefill=0x5A
        )


def kernels(subject: Subject) -> None:
    declared = operations.kernels(subject.cell.variant)
    if not declared:
        raise NotApplicable("the variant declares no KERNELS")
    known = []
    if isinstance(subject.reference, Reference):
        known = operations.kernels(subject.reference.variant)
    compared: list[list[Case]] = []
    alone: list[list[Case]] = []
    for kernel in declared:
        limit = _SLOW_CASES if "inv" in kernel.name else _CASES + 7 * ("mul" in kernel.name)
        cases = list(cases_for(subject, kernel, limit * (8 if subject.deep else 1)))
        (compared if kernel in known else alone).append(cases)
    for cases in alone:  # with nothing to compare them with, they still show memory faults
        subject.call(cases)
    for cases in compared:
        subject.compare(cases)
    if not compared:
        subject.require_same_sizes()
        raise NotApplicable("the reference declares none of its kernels")
