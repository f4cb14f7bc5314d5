"""Compare two spans in lockstep, so that neither trace is ever held whole."""

import ctypes
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal

from kemrig.core.errors import TargetError
from kemrig.emulator.guest import Guest
from kemrig.emulator.hooks import LoggedEvent, Stop
from kemrig.emulator.instruction import Event
from kemrig.emulator.observers import Logger
from kemrig.emulator.results import Divergence
from kemrig.emulator.symbols import Symbols

_KINDS: dict[int, Literal["branch", "address", "division"]] = {
    Event.BRANCH: "branch",
    Event.ADDRESS: "address",
    Event.DIVISION: "division",
}


def events(guest: Guest, logger: Logger, span: int) -> Iterator[bytes]:
    """The span's events in batches. Equal traces are cut at the same places."""
    while len(guest.spans) <= span:
        if not guest.running:
            result = guest.run()
            cause = "timed out" if result.timed_out else result.fault or "exited"
            raise TargetError(f"the image did not finish span {span}: {cause}")
        guest.advance()
        if guest.tracer.stop == Stop.LOG_FULL:
            yield logger.drain(guest.tracer)
    yield logger.drain(guest.tracer)


def find(a: Iterator[bytes], b: Iterator[bytes], symbols: Symbols) -> Divergence:
    for batch_a, batch_b in zip_longest(a, b, fillvalue=b""):
        if batch_a != batch_b:
            event_a, event_b = next(
                pair for pair in zip_longest(_split(batch_a), _split(batch_b)) if pair[0] != pair[1]
            )
            first, second = map(
                LoggedEvent.from_buffer_copy, (event_a or event_b, event_b or event_a)
            )
            # Spans that are at different instructions parted at a branch before they began.
            together = event_a and event_b and first.pc == second.pc
            where = symbols.locate(first.pc)
            kind = _KINDS[first.kind] if together else "branch"
            return Divergence(kind, where.function, where.file, where.line)
    raise TargetError("the two spans have the same trace")


def _split(batch: bytes) -> Iterator[bytes]:
    size = ctypes.sizeof(LoggedEvent)
    return (batch[at : at + size] for at in range(0, len(batch), size))
