"""A Thumb core that runs one instruction at a time, as pipelines/scalar/ models it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kemrig.emulator.cores.core import Core, Parameter
from kemrig.emulator.thumb.classes import Op

if TYPE_CHECKING:
    from kemrig.emulator.memory import Memory

# In the order of `struct settings`.
PARAMETERS = {
    "pipeline_refill": Parameter(0, 255, "extra cycles for a taken branch that needs no operand"),
    "load_after_store": Parameter(0, 255, "extra cycles for a load straight after a store"),
    "slow_wait": Parameter(0, 255, "the same for a load that enters or leaves slow RAM"),
    "slow_kib": Parameter(0, 8192, "KiB of slow RAM, which the buffers fill, and then the stack"),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ScalarCore(Core):
    instruction_set = "thumb"
    pipeline = "scalar"
    known_parameters = PARAMETERS

    multiplier: str  # the pipe whose busy cycles are the multiplier floor

    def settings(self, overrides: Mapping[str, int]) -> list[int]:
        return [
            *self._values(overrides).values(),
            self.pipe_names.index(self.multiplier),
            self.pipe_names.index(self.costs[Op.BRANCH].pipe),
        ]

    def placement(self, overrides: Mapping[str, int], memory: "Memory") -> list[int]:
        buffers, stack = memory.top_of_ram(1024 * self._values(overrides)["slow_kib"])
        return [buffers.start, buffers.stop, stack.start]
