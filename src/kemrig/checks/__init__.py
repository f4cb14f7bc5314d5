"""The checks of `kemrig test`. Each returns, or raises Finding or NotApplicable."""

from collections.abc import Callable

from kemrig.checks import behaviour, constant_time, kernels, known_answers, memory, wipe
from kemrig.checks.subject import Subject

# Those that judge every earlier call come last.
CHECKS: dict[str, Callable[[Subject], None]] = {
    "round-trip": behaviour.round_trip,
    "known-answers": known_answers.known_answers,
    "reference": behaviour.same_as_reference,
    "rejection": behaviour.rejection,
    "malformed-keys": behaviour.malformed_keys,
    "determinism": behaviour.determinism,
    "random-failure": behaviour.random_failure,
    "kernels": kernels.kernels,
    "constant-time": constant_time.constant_time,
    "stack-wipe": wipe.stack_wipe,
    "memory": memory.memory,
    "registers": memory.registers,
}
