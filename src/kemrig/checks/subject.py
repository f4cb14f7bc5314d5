"""What every check works with: the build under test, its reference, and ways to compare them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from kemrig.checks.binary import Binary
from kemrig.checks.vectors import Vectors
from kemrig.core.values import Variant
from kemrig.core.workspace import Workspace
from kemrig.plan import Cell
from kemrig.platforms.emulated import Embedded
from kemrig.primitives.operations import Operand, Operation
from kemrig.runner.bulk import Tally
from kemrig.runner.calls import Case, Outcome, call, session
from kemrig.runner.protocol import Runner

# What an operation may do with values that look secret: nothing that shows, one branch on which it
# draws again, or sample by rejection from a public seed.
Allowance = Literal["nothing", "one redraw", "a sampler"]
Answers = dict[bytes, list[Tally]]  # to the jobs of checks/bulk.py, by their hashes


class Finding(Exception):
    """A check has failed."""


class NotApplicable(Exception):
    """A check cannot be made here, and says why. That is never a pass."""


@dataclass(frozen=True)
class Reference:
    variant: Variant
    runner: Runner
    answers: Answers = field(default_factory=dict, compare=False, repr=False)


@dataclass
class Subject:
    workspace: Workspace
    cell: Cell
    runner: Runner
    reference: Reference | str  # or why there is none
    seed: int
    deep: bool
    seen: list[Outcome] = field(default_factory=list)  # every call that any check has made
    notes: list[str] = field(default_factory=list)  # what a reader of the verdicts should know
    doubts: list[str] = field(default_factory=list)  # what keeps the cell from a plain pass
    instructions: dict[str, int] = field(default_factory=dict)  # that checks/cost.py has counted
    answers: Answers = field(default_factory=dict)
    vectors: Vectors = field(default_factory=Vectors)  # the files for known-answers
    remembered: dict[object, Any] = field(default_factory=dict)  # by one check, for another

    @property
    def watched(self) -> bool:
        """Whether calls go through the trampoline. Sanitizers need the ordinary stack."""
        return self.cell.config.instrument != "sanitize"

    @property
    def is_shared_library(self) -> bool:
        """Then `binary` lacks its code and its variables, or cannot tell them apart."""
        return "shared" in self.cell.variant.words("LIBRARY_KIND")

    @property
    def validates_secret_keys(self) -> bool:
        """OpenSSL's import refuses a secret key that has a coefficient out of range."""
        return "openssl" in self.cell.variant.words("LIBRARY_GLUE")

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self.runner.operations

    @cached_property
    def binary(self) -> Binary:
        if self.cell.platform.machine.system == "Darwin":
            raise NotApplicable("the check reads ELF files, which macOS builds are not")
        return Binary(self.runner.image.path)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def require_unsanitized(self) -> None:
        if not self.watched:
            raise NotApplicable(
                "sanitizers add branches and move frames; the plain build has these"
            )

    def rng(self, purpose: str) -> np.random.Generator:
        """The same stream whichever other checks run, so that one check can be replayed."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def seeds(self, purpose: str, count: int) -> list[int]:
        return [int(seed) for seed in self.rng(purpose).integers(1, 2**62, count)]

    def promises(self, promise: str) -> None:
        if promise not in self.cell.variant.words("PROMISES"):
            raise NotApplicable(f"the variant's PROMISES do not include {promise}")

    def call(self, cases: Sequence[Case]) -> list[Outcome]:
        """An emulator checks alignment, which is slow, until an operation has had these places."""
        checked = {(outcome.case.operation, outcome.case.placement) for outcome in self.seen}
        is_known = all((case.operation, case.placement) in checked for case in cases)
        unchecked = is_known and isinstance(self.runner.platform, Embedded)
        outcomes = call(self.runner, cases, self.watched, "unchecked" if unchecked else "nothing")
        self.seen += outcomes
        return outcomes

    def session(self, seed: int) -> list[Case]:
        return session(self.runner, f"with seed {seed}", seed)

    @cached_property
    def sessions(self) -> list[dict[str, bytes]]:
        """Every buffer of two unrelated round trips, from the reference if there is one."""
        first, second = (self.session(seed)[:-1] for seed in self.seeds("sessions", 2))
        cases = first + second
        if isinstance(self.reference, Reference):
            self.require_same_sizes()
            outcomes = call(self.reference.runner, cases)
        else:
            outcomes = self.call(cases)
        return [
            {
                name: content
                for o in part
                for name, content in {**o.case.inputs, **o.outputs}.items()
            }
            for part in (outcomes[: len(first)], outcomes[len(first) :])
        ]

    def require_same_sizes(self) -> Reference:
        if isinstance(self.reference, str):
            raise NotApplicable(self.reference)
        ours, theirs = self.runner.sizes, self.reference.runner.sizes
        for name, size in ours.items():
            if size != theirs[name]:
                other = self.reference.variant.name
                raise Finding(f"api.h gives {name} {size} bytes, and {other} gives {theirs[name]}")
        return self.reference

    def compare(self, cases: Sequence[Case], got: Sequence[Outcome] | None = None) -> None:
        """The cases must give what they give in the reference."""
        reference = self.require_same_sizes()
        for ours, theirs in zip(
            got or self.call(cases), call(reference.runner, cases), strict=True
        ):
            if difference := first_difference(ours, theirs, reference.variant.name):
                raise Finding(f"{ours.case}: {difference}")


Check = Callable[[Subject], None]


def first_difference(ours: Outcome, theirs: Outcome, other: str) -> str | None:
    if bool(ours.status) != bool(theirs.status):
        return f"it returns {ours.status}, and {other} returns {theirs.status}"
    if ours.status and ours.case.operation.kind == "operation":
        return None  # the outputs of a refusal mean nothing
    for operand in ours.case.operation.operands:
        if operand.is_output and ours[operand.name] != theirs[operand.name]:
            where = differing_element(operand, ours[operand.name], theirs[operand.name])
            return f"{where[0]} is {where[1]}, and {other} has {where[2]}" + _draws(
                ours, theirs, other
            )
    return None


def differing_element(operand: Operand, ours: bytes, theirs: bytes) -> tuple[str, str, str]:
    """The name of the first element that differs, and its two values."""
    a, b = (np.frombuffer(content, operand.element) for content in (ours, theirs))
    index = int(np.flatnonzero(a != b)[0])
    if operand.element == "uint8":
        return f"{operand.name} byte {index}", f"{a[index]:#04x}", f"{b[index]:#04x}"
    padding = " (padding)" if index >= operand.count else ""
    return f"{operand.name}, element {index}{padding},", str(a[index]), str(b[index])


def _draws(ours: Outcome, theirs: Outcome, other: str) -> str:
    if ours.draws == theirs.draws:
        return ""

    def pattern(outcome: Outcome) -> str:
        runs = (
            f"{length} × {times}" if times > 1 else str(length) for length, times in outcome.draws
        )
        return f"[{', '.join(runs)}]"

    return (
        f"\nIts pattern of randombytes calls differs: it asks for {pattern(ours)} bytes, "
        f"and {other} for {pattern(theirs)}"
    )
