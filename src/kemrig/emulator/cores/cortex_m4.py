"""The Cortex-M4 with its FPU and no wait states, after section 3.3 of its reference manual."""

from kemrig.emulator.cores.core import Cost, Pipe, Value
from kemrig.emulator.cores.scalar import ScalarCore
from kemrig.emulator.thumb.classes import Op

CORTEX_M4 = ScalarCore(
    name="Cortex-M4",
    platform="emu-m4",
    revision=2,
    pipes=(Pipe("alu"), Pipe("multiplier"), Pipe("memory"), Pipe("branch")),
    multiplier="multiplier",
    parameters={
        "pipeline_refill": Value(1, "documented"),
        "load_after_store": Value(1, "fitted"),
        "slow_wait": Value(1, "fitted"),
        "slow_kib": Value(0, "documented"),
    },
    # This board's SRAM3 and SRAM2 lie above its SRAM1, and are slower to read.
    boards={"nucleo-l4r5zi": {"slow_kib": Value(384 + 64, "documented")}},
    costs={
        Op.SIMPLE: Cost("alu", 1, 1, "documented"),
        Op.MULTIPLY: Cost("multiplier", 1, 1, "documented"),
        Op.DIVIDE: Cost("alu", 7, 7, "assumed"),  # 2 to 12, by the operands
        Op.BRANCH: Cost("branch", 1, 1, "documented"),
        Op.TABLE_BRANCH: Cost("branch", 3, 3, "documented"),
        Op.LOAD: Cost("memory", 2, 2, "documented"),
        Op.STORE: Cost("memory", 1, 1, "documented"),  # the write buffer hides a second cycle
        Op.STORE_INDEXED: Cost("memory", 2, 2, "documented"),
        Op.TRANSFER_MULTIPLE: Cost("memory", 1, 1, "documented"),
        Op.EACH_WORD: Cost("memory", 1, 1, "documented"),
        Op.MOVE_PAIR: Cost("alu", 2, 2, "documented"),
    },
)
