"""The settings of the Cortex-A72 model, in the order of `struct parameters` in model.c."""

from collections.abc import Mapping
from typing import NamedTuple

from kemrig.core.errors import UsageError, unknown_name


class Parameter(NamedTuple):
    default: int
    least: int
    most: int
    meaning: str


PARAMETERS = {
    "decode_width": Parameter(3, 1, 255, "instructions decoded a cycle"),
    "dispatch_width": Parameter(3, 1, 255, "micro-ops dispatched a cycle"),
    "rename_width": Parameter(3, 1, 255, "64-bit vector results renamed a cycle"),
    "reorder_buffer": Parameter(128, 1, 255, "instructions in flight"),
    "issue_queue": Parameter(8, 1, 64, "entries in each pipe's queue"),
    "vector_results": Parameter(44, 2, 255, "64-bit vector results in flight (fitted)"),
    "loads_in_flight": Parameter(32, 1, 255, "loads in flight"),
    "stores_in_flight": Parameter(16, 1, 255, "stores in flight"),
    "release_delay": Parameter(5, 0, 255, "cycles from retirement to free resources (fitted)"),
    "vector_steering": Parameter(2, 1, 2, "F0 or F1: 1 the emptier queue, 2 alternately (fitted)"),
    "integer_steering": Parameter(1, 1, 2, "the same for I0 and I1"),
    "store_forwarding": Parameter(3, 0, 255, "cycles from a store's issue to a dependent load's"),
    "split_store": Parameter(1, 0, 255, "extra cycles for a store across a 16-byte boundary"),
    "taken_branch": Parameter(1, 0, 255, "fetch bubbles after a taken branch"),
    "misprediction": Parameter(
        13, 0, 255, "cycles from a mispredicted branch to the next dispatch"
    ),
    "data_miss": Parameter(17, 0, 255, "extra latency of a load that misses the L1 cache"),
    "code_miss": Parameter(6, 0, 255, "fetch stall for a miss in the L1 instruction cache"),
}


def settings(overrides: Mapping[str, int]) -> list[int]:
    """The value of every parameter, in order."""
    for name, value in overrides.items():
        if name not in PARAMETERS:
            raise unknown_name("model parameter", name, PARAMETERS)
        _, least, most, meaning = PARAMETERS[name]
        if not isinstance(value, int) or not least <= value <= most:
            raise UsageError(
                f"model parameter {name} cannot be {value!r}",
                f"give a whole number from {least} to {most}: {meaning}",
            )
    return [overrides.get(name, parameter.default) for name, parameter in PARAMETERS.items()]
