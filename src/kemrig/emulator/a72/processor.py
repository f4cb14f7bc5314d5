"""The Cortex-A72, as the machine needs to know it."""

from collections.abc import Mapping

import unicorn
from unicorn import arm64_const as arm64

from kemrig.emulator.a72 import decode, parameters
from kemrig.emulator.a72.uop import PIPES
from kemrig.emulator.memory import Memory
from kemrig.emulator.processor import Processor, Registers

_ENABLE_VECTORS = 3 << 20

# Code is decoded by Unicorn's own page, at which its translated blocks end too. Stopping inside a
# block would have the rest of it translated again.
_DECODE_BYTES = 1024


class CortexA72(Processor):
    name = "a72"
    pipes = PIPES
    registers = Registers(
        pc=arm64.UC_ARM64_REG_PC,
        sp=arm64.UC_ARM64_REG_SP,
        link=arm64.UC_ARM64_REG_LR,
        call=arm64.UC_ARM64_REG_X8,
        arguments=range(arm64.UC_ARM64_REG_X0, arm64.UC_ARM64_REG_X3 + 1),
    )
    bits = 64

    def new_engine(self) -> "unicorn.Uc":
        engine = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        engine.ctl_set_cpu_model(arm64.UC_CPU_ARM64_A72)
        return engine

    def prepare(self, engine: "unicorn.Uc") -> None:
        engine.reg_write(arm64.UC_ARM64_REG_CPACR_EL1, _ENABLE_VECTORS)

    def settings(self, overrides: Mapping[str, int]) -> list[int]:
        return parameters.settings(overrides)

    def decode(self, memory: Memory, pc: int) -> tuple[int, list[bytes | None]]:
        start = pc - pc % _DECODE_BYTES
        words = map(memory.word, range(start, start + _DECODE_BYTES, 4))
        return start, [slot for word in words for slot in (decode.decode(word), None)]

    def explain(self, memory: Memory, pc: int, timing: bool) -> str:
        return decode.explain(memory.word(pc), timing)

    def refused_offsets(self, code: bytes) -> list[int]:
        return decode.refused_offsets(code)
