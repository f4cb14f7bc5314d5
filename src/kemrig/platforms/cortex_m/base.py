"""What every Cortex-M4 platform shares, and the embedded emulator as one."""

import re
from dataclasses import replace
from pathlib import Path

from kemrig.building import compilers
from kemrig.core.errors import DoesNotFit, require_known
from kemrig.core.process import Finished
from kemrig.core.values import Compiler, Machine, Variant
from kemrig.emulator.cores.core import Core
from kemrig.emulator.cores.cortex_m4 import CORTEX_M4
from kemrig.platforms.base import Platform
from kemrig.platforms.emulated import Embedded

_OVERFLOW = re.compile(
    r"region .(FLASH|DATA)':? overflowed by (\d+) bytes"
)  # in ld's and lld's words
MODELLED_BOARDS = ("stm32f4discovery", "nucleo-l4r5zi")
NO_BOARD = "none"


def cortex_m4(cpu: str, board: str) -> Machine:
    return Machine(compilers.ARMV7EM, cpu, board, system="none")


class CortexM4(Platform):
    hal: str  # the BOARD of mk/target-m4.mk
    deterministic = True

    @property
    def arch_flags(self) -> str:
        return compilers.m4_flags()

    def compiler(self, name: str) -> Compiler:
        compiler = compilers.resolve(name, self.machine.arch, "m4")
        return replace(compiler, variables={**compiler.variables, "BOARD": self.hal})


class BareBoard(CortexM4):
    """Has the memory of its linker script, and no more."""

    def make(
        self, build_tree: Path, variant: Variant, arguments: list[str], timeout: float
    ) -> tuple[Finished, Path]:
        done, products = super().make(build_tree, variant, arguments, timeout)
        if overflows := _OVERFLOW.findall(done.messages):
            excess, region = max((int(excess), region) for region, excess in overflows)
            script = (build_tree / "common" / "hal" / "m4" / f"{self.hal}.ld").read_text()
            size = 1024 * int(re.findall(rf"{region} :.* (\d+)K", script)[0])
            memory = "flash" if region == "FLASH" else "RAM for data"
            raise DoesNotFit(
                f"the image needs {size + excess:,} bytes of {memory}, and the board has {size:,}"
            )
        return done, products


class EmulatedM4(CortexM4, Embedded):
    name = CORTEX_M4.platform
    model: Core = CORTEX_M4
    hal = "emulator"
    machine = cortex_m4(f"{CORTEX_M4.name} model", "no board")
    _board: str | None = None

    @property
    def board(self) -> str | None:
        return self._board

    def imitate(self, board: str) -> None:
        """Estimates what pqm4 measures on that board, with its RAM and its random generator."""
        require_known("board", [board], [*MODELLED_BOARDS, NO_BOARD])
        if board == NO_BOARD:
            self._board, self.model, self.machine = None, CORTEX_M4, EmulatedM4.machine
        else:
            self._board, self.model = board, CORTEX_M4.on(board)
            self.machine = replace(self.machine, cpu=f"{CORTEX_M4.name} model of pqm4's {board}")

    def compiler(self, name: str) -> Compiler:
        compiler = super().compiler(name)
        generator = {"CHIP_GENERATOR": "1"} if self.board else {}
        return replace(compiler, variables={**compiler.variables, **generator})
