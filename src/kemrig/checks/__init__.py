"""The checks of `kemrig test`. Each returns, or raises Finding or NotApplicable."""

from collections.abc import Callable

from kemrig.checks import (
    behaviour,
    constant_time,
    divisions,
    instructions,
    kernels,
    known_answers,
    memcheck,
    memory,
    rejection,
    wipe,
)
from kemrig.checks.subject import Subject

# Those that judge every earlier call come last.
CHECKS: dict[str, Callable[[Subject], None]] = {
    "instructions": instructions.instructions,
    "round-trip": behaviour.round_trip,
    "known-answers": known_answers.known_answers,
    "reference": behaviour.same_as_reference,
    "rejection": rejection.rejection,
    "malformed-keys": behaviour.malformed_keys,
    "determinism": behaviour.determinism,
    "random-failure": behaviour.random_failure,
    "kernels": kernels.kernels,
    "constant-time": constant_time.constant_time,
    "divisions": divisions.divisions,
    "memcheck": memcheck.memcheck,
    "stack-wipe": wipe.stack_wipe,
    "memory": memory.memory,
    "registers": memory.registers,
}
JUDGE_EARLIER_CALLS = ("memory", "registers")

# Elsewhere these have nothing to look for, so they are left out unless asked for.
ONLY_FOR = {"instructions": "aarch64", "divisions": "x86_64"}
