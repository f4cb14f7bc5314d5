"""The Cortex-A72 of a Raspberry Pi 4.

Documented costs are recalled from the Cortex-A72 Software Optimization Guide, and were compared
with the tables of SLOTHY and LLVM. Recalled values that were compared with nothing count as
assumed. The fitted ones come from Tables 4 and 5 of ePrint 2023/1580.
"""

from kemrig.emulator.aarch64.classes import Op
from kemrig.emulator.cores.core import Cost, Pipe, Value
from kemrig.emulator.cores.out_of_order import Cache, Group, OutOfOrderCore

CORTEX_A72 = OutOfOrderCore(
    name="Cortex-A72",
    platform="emu-a72",
    board="Raspberry Pi 4",
    flags="-mcpu=cortex-a72+nocrypto",  # Clang's cortex-a72 has AES and SHA-2. A Pi 4's has not.
    extensions=frozenset(),
    pipes=(
        Pipe("B"),  # branch
        Pipe("I0"),  # integer
        Pipe("I1"),
        Pipe("M", intake=2),  # multi-cycle integer
        Pipe("F0"),  # vector
        Pipe("F1"),
        Pipe("L", intake=2),  # load
        Pipe("S", intake=2, shares_intake_of="L"),  # store
    ),
    groups=(
        Group("I", ("I0", "I1"), "integer_steering"),
        Group("F", ("F0", "F1"), "vector_steering"),
    ),
    multiplier="F0",
    fetch_bytes=Value(16, "assumed"),
    line_bytes=Value(64, "documented"),
    data_cache=Cache(kilobytes=32, ways=2, basis="documented"),
    code_cache=Cache(kilobytes=48, ways=3, basis="documented"),
    parameters={
        "decode_width": Value(3, "documented"),
        "dispatch_width": Value(3, "assumed"),
        "rename_width": Value(3, "assumed"),
        "reorder_buffer": Value(128, "assumed"),
        "issue_queue": Value(8, "assumed"),
        "vector_results": Value(44, "fitted"),
        "loads_in_flight": Value(32, "assumed"),
        "stores_in_flight": Value(16, "assumed"),
        "release_delay": Value(5, "fitted"),
        "vector_steering": Value(2, "fitted"),
        "integer_steering": Value(1, "assumed"),
        "store_forwarding": Value(3, "assumed"),
        "split_store": Value(1, "assumed"),
        "taken_branch": Value(1, "assumed"),
        "misprediction": Value(13, "assumed"),
        "data_miss": Value(17, "assumed"),
        "code_miss": Value(6, "assumed"),
    },
    costs={
        # Integer
        Op.INTEGER: Cost("I", 1, 1, "documented"),
        Op.INTEGER_SHIFTED: Cost("M", 2, 1, "documented"),
        Op.BIT_FIELD_INSERT: Cost("M", 2, 1, "documented"),
        Op.EXTRACT: Cost("M", 2, 1, "documented"),
        Op.CRC: Cost("M", 2, 1, "assumed"),
        Op.MULTIPLY_32: Cost("M", 3, 1, "documented"),
        Op.MULTIPLY_64: Cost("M", 5, 3, "documented"),
        Op.MULTIPLY_HIGH: Cost("M", 6, 4, "documented"),
        Op.DIVIDE_32: Cost("M", 8, 8, "assumed"),  # the middle of 4 to 12
        Op.DIVIDE_64: Cost("M", 12, 12, "assumed"),  # the middle of 4 to 20
        Op.BRANCH: Cost("B", 1, 1, "documented"),
        # Memory
        Op.LOAD: Cost("L", 4, 1, "documented"),
        Op.LOAD_VECTOR: Cost("L", 5, 1, "documented"),
        Op.PREFETCH: Cost("L", 4, 1, "documented"),
        Op.STORE: Cost("S", 1, 1, "documented"),
        Op.STORE_128: Cost("S", 1, 2, "documented"),
        Op.ZERO_BLOCK: Cost("S", 1, 8, "documented"),
        Op.CHANGE_FILE: Cost("L", 5, 1, "documented"),
        # Neon
        Op.VECTOR: Cost("F", 3, 1, "documented"),
        Op.PERMUTE: Cost("F", 3, 1, "documented"),
        Op.TABLE_STEP: Cost("F", 3, 1, "documented"),
        Op.SELECT_64: Cost("F", 3, 1, "documented"),
        Op.SELECT_128: Cost("F", 3, 2, "documented"),
        Op.REDUCE: Cost("F1", 3, 1, "documented"),
        Op.VECTOR_MULTIPLY_64: Cost("F0", 4, 1, "documented"),
        Op.VECTOR_MULTIPLY_128: Cost("F0", 5, 2, "documented"),
        Op.VECTOR_MULTIPLY_LONG: Cost("F0", 4, 1, "documented"),
        Op.ACCUMULATE: Cost("F1", 4, 1, "documented"),
        Op.DIFFERENCE_ACCUMULATE_64: Cost("F1", 4, 1, "documented"),
        Op.DIFFERENCE_ACCUMULATE_128: Cost("F1", 5, 2, "documented"),
        Op.SHIFT: Cost("F1", 3, 1, "documented"),
        Op.SHIFT_ROUNDING: Cost("F1", 4, 1, "documented"),
        Op.SHIFT_VARIABLE_64: Cost("F1", 3, 1, "documented"),
        Op.SHIFT_VARIABLE_128: Cost("F1", 4, 2, "documented"),
        Op.SHIFT_VARIABLE_ROUNDING_64: Cost("F1", 4, 1, "documented"),
        Op.SHIFT_VARIABLE_ROUNDING_128: Cost("F1", 5, 2, "documented"),
        # Scalar floating point
        Op.FLOAT_COMPARE: Cost("F1", 3, 1, "assumed"),
        Op.FLOAT_SELECT: Cost("F", 3, 1, "assumed"),
        Op.FLOAT_CONVERT: Cost("F", 3, 1, "assumed"),
        Op.FLOAT_ADD: Cost("F", 4, 1, "assumed"),
        Op.FLOAT_MULTIPLY: Cost("F", 4, 1, "assumed"),
        Op.FLOAT_MULTIPLY_ADD: Cost("F", 7, 1, "assumed"),
        Op.FLOAT_DIVIDE_32: Cost("F0", 8, 6, "assumed"),
        Op.FLOAT_DIVIDE_64: Cost("F0", 12, 10, "assumed"),
        Op.FLOAT_ROOT_32: Cost("F1", 8, 6, "assumed"),
        Op.FLOAT_ROOT_64: Cost("F1", 12, 10, "assumed"),
    },
)
