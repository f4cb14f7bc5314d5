"""The observer that charges a span's cycles and waits to single instructions."""

import ctypes
import functools
import mmap
from dataclasses import replace

from kemrig.core.errors import TargetError
from kemrig.emulator.aarch64 import uop
from kemrig.emulator.cores.core import Core
from kemrig.emulator.hooks import CYCLES, RawTally, Tallies, Tracer, address_of
from kemrig.emulator.observers import Profiler, Settings
from kemrig.emulator.results import WAITS, Span, Tally
from kemrig.emulator.symbols import Symbols

_MOST_TALLIES = 1 << 20
_EARLIER_STORE, _FIRST_REGISTER = 1, 2  # as in model.h
_REGISTERS = {  # by the decoders' numbers
    "aarch64": {number: f"x{number}" for number in range(uop.SP)}
    | {uop.V0 + number: f"v{number}" for number in range(32)}
    | {uop.SP: "sp", uop.FLAGS: "flags"},
    "thumb": {number: f"r{number}" for number in range(15)},
}


class Annotator(Profiler):
    hook = "on_annotated_instruction"

    def __init__(
        self,
        library: ctypes.CDLL,
        settings: Settings,
        core: Core,
        symbols: Symbols,
        code: range,
    ) -> None:
        super().__init__(library, settings, core.pipe_names, symbols, code)
        self._name_of = functools.cache(symbols.function)
        registers = _REGISTERS[core.instruction_set].items()
        self._operands = {_FIRST_REGISTER + number: name for number, name in registers}
        self._operands[_EARLIER_STORE] = "store"
        self._tallies = Tallies(capacity=_MOST_TALLIES)
        awaited = ctypes.c_void_p.from_buffer(self._model)  # the start of `struct notes`
        awaited.value = ctypes.addressof(self._tallies) + Tallies.awaited.offset

    def begin(self, tracer: Tracer) -> bool:
        """The totals that were last charged carry over: nothing is counted between spans."""
        self._all = mmap.mmap(-1, _MOST_TALLIES * ctypes.sizeof(RawTally))
        self._first = (ctypes.c_uint32 * len(self._starts_function))()
        self._tallies.all = address_of(self._all)
        self._tallies.first = ctypes.addressof(self._first)
        self._tallies.used = 1
        tracer.tallies = ctypes.addressof(self._tallies)
        return super().begin(tracer)

    def end(self, tracer: Tracer) -> Span:
        overflow, *tallies = (RawTally * self._tallies.used).from_buffer(self._all)
        if overflow.count:
            raise TargetError(
                f"over {_MOST_TALLIES:,} different instructions ran, too many to annotate",
                "choose a kernel with --operation",
            )
        return replace(super().end(tracer), tallies=list(map(self._tally, tallies)))

    def _tally(self, raw: RawTally) -> Tally:
        counters = raw.counters[:]
        return Tally(
            function=self._name_of(raw.function),
            address=raw.pc,
            size=raw.size,
            count=raw.count,
            cycles=counters[CYCLES],
            pipes={pipe: busy for pipe, busy in self._by_pipe(counters).items() if busy},
            waits=dict(zip(WAITS, raw.waits[:], strict=True)),
            awaited=self._operands.get(raw.awaited),
        )
