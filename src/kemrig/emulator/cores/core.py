"""What the description of any core holds."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from kemrig.core.errors import UsageError, unknown_name

if TYPE_CHECKING:
    from kemrig.emulator.memory import Memory

# Where a value comes from: Arm's manuals, a loop timed on the core, a fit to the cycles of whole
# kernels, or none of these.
Basis = Literal["documented", "measured", "fitted", "assumed"]

ERRORS = Path(__file__).with_name("errors.json")  # by platform; tools.calibration writes it


class Value(NamedTuple):
    number: int
    basis: Basis


class Cost(NamedTuple):
    """Of one class of instruction."""

    pipe: str  # or a group of pipes, or FOLDED
    latency: int
    occupancy: int  # cycles for which the pipe is blocked
    basis: Basis
    forwarded: int | None = None  # the latency into a like accumulator, if not the occupancy
    slots: int = 1  # the issue slots that it takes on an in-order core
    early: int = 0  # the stages sooner that it runs there, if its operands are at hand
    region: int = 0  # of forwarding. If it has one, a reader outside it waits a cycle longer.
    unit: int = 0  # MULTIPLIER or DIVIDER, if it occupies that alone, and not the pipe


MULTIPLIER, DIVIDER = 1, 2
FOLDED = "folded"  # a step that the core does within another micro-op, without a pipe of its own


class Pipe(NamedTuple):
    name: str
    intake: int = 1  # micro-ops dispatched to it a cycle
    shares_intake_of: str | None = None


class Parameter(NamedTuple):
    """A number in a pipeline model, which each core sets and a caller may override."""

    least: int
    most: int
    meaning: str


@dataclass(frozen=True, eq=False, kw_only=True)  # hashed by identity, for the decoders' caches
class Core(ABC):
    instruction_set: ClassVar[Literal["aarch64", "thumb"]]
    pipeline: ClassVar[str]  # the folder of pipelines/ that times it
    known_parameters: ClassVar[Mapping[str, Parameter]]

    name: str
    platform: str
    revision: int = 1  # raised by a release that changes its estimates, which then stay apart
    pipes: tuple[Pipe, ...]
    costs: Mapping[Enum, Cost]  # a class that is left out cannot be timed
    parameters: Mapping[str, Value]
    boards: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)  # where they differ

    def on(self, board: str) -> "Core":
        """As it is calibrated for that board."""
        if board not in self.boards:
            return self
        return replace(self, parameters={**self.parameters, **self.boards[board]})

    @property
    def pipe_names(self) -> list[str]:
        return [pipe.name for pipe in self.pipes]

    @property
    def error(self) -> str:
        """How far its estimates lie from boards, as a phrase for a table's notes."""
        errors: dict[str, str] = json.loads(ERRORS.read_text(encoding="utf-8"))
        return errors.get(self.platform, "not calibrated against a board")

    @abstractmethod
    def settings(self, overrides: Mapping[str, int]) -> list[int]:
        """The pipeline model's `struct settings`."""

    def placement(self, overrides: Mapping[str, int], memory: "Memory") -> list[int]:
        """The addresses with which that ends, if the model times some memory apart."""
        return []

    def _values(self, overrides: Mapping[str, int]) -> dict[str, int]:
        """Of every parameter, in the model's order."""
        values = {name: value.number for name, value in self.parameters.items()} | dict(overrides)
        for name, value in values.items():
            if name not in self.known_parameters:
                raise unknown_name(f"{self.name} model parameter", name, self.known_parameters)
            least, most, meaning = self.known_parameters[name]
            if not isinstance(value, int) or not least <= value <= most:
                raise UsageError(
                    f"model parameter {name} cannot be {value!r}",
                    f"give a whole number from {least} to {most}: {meaning}",
                )
        return {name: values[name] for name in self.known_parameters}
