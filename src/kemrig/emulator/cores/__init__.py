"""The cores that the emulator can be. Each is a file of data."""

from kemrig.emulator.cores.core import Core
from kemrig.emulator.cores.cortex_a72 import CORTEX_A72
from kemrig.emulator.cores.cortex_m4 import CORTEX_M4

# Each AArch64 core here is also a platform. The first of an instruction set is its default.
CORES: tuple[Core, ...] = (
    CORTEX_A72,
    CORTEX_M4,
)


def default_core(instruction_set: str) -> Core:
    return next(core for core in CORES if core.instruction_set == instruction_set)
