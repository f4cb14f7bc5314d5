"""Thumb-2 of Armv7E-M with an FPU, as the guest needs to know it."""

import capstone
import unicorn
from unicorn import arm_const as arm

from kemrig.emulator.instruction_set import InstructionSet, Registers
from kemrig.emulator.memory import Memory
from kemrig.emulator.thumb import decode

_STATE = (
    *range(arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R12 + 1),
    *range(arm.UC_ARM_REG_D0, arm.UC_ARM_REG_D15 + 1),
    *(arm.UC_ARM_REG_SP, arm.UC_ARM_REG_LR, arm.UC_ARM_REG_APSR_NZCV),
)


class Thumb(InstructionSet):
    registers = Registers(
        pc=arm.UC_ARM_REG_PC,
        sp=arm.UC_ARM_REG_SP,
        link=arm.UC_ARM_REG_LR,
        call=arm.UC_ARM_REG_R12,
        arguments=range(arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R3 + 1),
        it_state=arm.UC_ARM_REG_EPSR,
    )
    bits = 32
    thumb_bit = 1
    checks_alignment = True

    def new_engine(self) -> "unicorn.Uc":
        engine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        engine.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_M4)
        return engine

    def copy_registers(self, source: "unicorn.Uc", target: "unicorn.Uc") -> None:
        """One by one: a saved context holds pointers, which both engines would then free."""
        for register in _STATE:
            target.reg_write(register, source.reg_read(register))

    def decode(self, memory: Memory, pc: int) -> tuple[int, list[bytes | None]]:
        """All at once, since Unicorn cannot stop for more inside an IT block."""
        code = memory.code
        return code.start, [*decode.decode(memory.bytes[code.start : code.stop], self.core)]

    def explain(self, memory: Memory, pc: int, timing: bool) -> str:
        disassembler = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
        for _, _, name, operands in disassembler.disasm_lite(memory.bytes[pc : pc + 4], pc, 1):
            text = f"{name} {operands}".strip()
            if name.startswith(("udf", "trap", "bkpt", "wfi", "wfe")):
                return f"trap or undefined instruction '{text}'"
            return f"illegal instruction '{text}', which the {self.core.name} lacks,"
        return f"trap or undefined instruction {memory.word(pc):#010x}"
