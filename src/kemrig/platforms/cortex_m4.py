"""What every Cortex-M4 platform shares, and the embedded emulator as one."""

from dataclasses import replace

from kemrig import compilers
from kemrig.model import Compiler, Machine
from kemrig.platforms.base import Platform
from kemrig.platforms.emulated import Embedded


def cortex_m4(cpu: str, board: str) -> Machine:
    return Machine(compilers.CORTEX_M4, cpu, board, system="none")


class CortexM4(Platform):
    hal: str  # the BOARD of mk/target-m4.mk
    deterministic = True

    @property
    def arch_flags(self) -> str:
        return "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"

    def compiler(self, name: str) -> Compiler:
        compiler = compilers.resolve(name, self.machine.arch, "m4")
        return replace(compiler, variables={**compiler.variables, "BOARD": self.hal})


class EmulatedM4(CortexM4, Embedded):
    name = "emu-m4"
    hal = "emulator"
    machine = cortex_m4("Cortex-M4 model", "no board")
