"""A process, with Linux's system calls, under Unicorn.

Two engines share its memory: a plain one, and one that calls a hook before every instruction.
The registers move between them where a span begins or ends, so unobserved code runs at full
speed and neither engine has to translate anything twice.
"""

import contextlib
import ctypes
import signal
from pathlib import Path
from typing import Any

import unicorn

from kemrig.emulator import kernel, library, memory
from kemrig.emulator.hooks import Stop, Tracer, address_of, attach
from kemrig.emulator.instruction import REFUSED, Flow
from kemrig.emulator.instruction_set import InstructionSet
from kemrig.emulator.observers import Observer
from kemrig.emulator.results import STACK_OVERFLOW, Execution, Span
from kemrig.emulator.symbols import Symbols

_HYPERCALL, _BEGIN_SPAN, _END_SPAN = 0x4B00, 1, 2  # the hooks answer the third themselves
_UNDEFINED, _SUPERVISOR_CALL, _PREFETCH_ABORT, _DATA_ABORT = 1, 2, 3, 4  # QEMU's exception numbers
_ACCESSES = {
    unicorn.UC_MEM_READ_UNMAPPED: "read from",
    unicorn.UC_MEM_WRITE_UNMAPPED: "write to",
}
_TRANSLATION_BYTES = 64 << 20
_NEIGHBOUR_BYTES = 256


def _stretches(addresses: list[int]) -> list[range]:
    """Unicorn consults every hook as it translates an instruction, and libcrypto would need
    thousands. So neighbours among these ascending addresses share one."""
    stretches: list[range] = []
    for address in addresses:
        if stretches and address - stretches[-1][-1] <= _NEIGHBOUR_BYTES:
            stretches[-1] = range(stretches[-1].start, address + 1)
        else:
            stretches.append(range(address, address + 1))
    return stretches


class Guest:
    def __init__(
        self,
        isa: InstructionSet,
        image: Path,
        space: memory.Memory,
        stdin: bytes,
        observer: Observer,
    ) -> None:
        self._isa = isa
        self._registers = isa.registers
        self._image = image
        self._memory = space
        self._kernel = kernel.Kernel(space, stdin)
        self._observer = observer
        self._hooks = library.load(isa.core.pipeline)
        self._code = (ctypes.c_char_p * (len(space.code) // 2))()
        self.tracer = Tracer(
            pc_register=isa.registers.pc,
            call_register=isa.registers.call,
            argument_register=isa.registers.arguments[0],
            upper_register=isa.registers.arguments[1] if isa.bits == 32 else 0,
            it_register=isa.registers.it_state,
            permissions=address_of(space.permissions),
            memory_bytes=memory.SIZE,
            code=ctypes.addressof(self._code),
            code_start=space.code.start,
        )
        self._engine = self._plain = self._new_plain_engine()
        self._engines = [self._plain]
        if observer.hook:
            self._hooked = self._new_engine()
            hook = getattr(self._hooks, observer.hook)
            attach(self.tracer, self._hooked, unicorn.UC_HOOK_CODE, hook)
            self._engines.append(self._hooked)
        self._engine.reg_write(isa.registers.sp, space.stack_pointer)
        self._pc = space.entry
        self._in_span = self._interrupted = self._timed_out = False
        self._fault: str | None = None
        self._status: int | None = None
        self.spans: list[Span] = []

    def _new_engine(self) -> "unicorn.Uc":
        engine = self._isa.new_engine()
        engine.ctl_set_tcg_buffer_size(_TRANSLATION_BYTES)
        engine.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
        engine.mem_map_ptr(0, memory.SIZE, unicorn.UC_PROT_ALL, address_of(self._memory.bytes))
        self._isa.prepare(engine)
        attach(self.tracer, engine, unicorn.UC_HOOK_TLB_FILL, self._hooks.on_tlb_miss)
        # Any memory hook that covers a page slows every store to it.
        beyond = range(memory.SIZE, memory.SIZE + memory.PAGE)
        attach(self.tracer, engine, unicorn.UC_HOOK_MEM_UNMAPPED, self._hooks.on_bad_access, beyond)
        attach(self.tracer, engine, unicorn.UC_HOOK_INTR, self._hooks.on_exception)
        return engine

    def _new_plain_engine(self) -> "unicorn.Uc":
        """Hooks, unlike planted traps, leave data among the code as it is."""
        engine, code = self._new_engine(), self._memory.code
        offsets = self._isa.refused_offsets(self._memory.bytes[code.start : code.stop])
        for offset in offsets:
            self._code[offset // 2] = REFUSED
        for stretch in _stretches([code[offset] for offset in offsets]):
            attach(self.tracer, engine, unicorn.UC_HOOK_CODE, self._hooks.on_maybe_refused, stretch)
        return engine

    def watch(self, kind: int, hook: Any, state: Any) -> None:
        """Adds a hook for the whole run, inside spans and out."""
        for engine in self._engines:
            attach(state, engine, kind, hook)

    @property
    def running(self) -> bool:
        return self._status is None

    def run(self) -> Execution:
        while self.running:
            self.advance()
        assert self._status is not None
        output = self._kernel.output.content()
        return Execution(output, self._status, self._fault, self.spans, self._timed_out)

    def interrupt(self) -> None:
        """Ends the process from another thread. Repeat it: an engine that is starting misses it."""
        self._interrupted = True
        self._engine.emu_stop()

    def advance(self) -> None:
        """Runs until the hooks need Python, and serves them."""
        self.tracer.stop = Stop.RUNNING
        try:
            self._start()
        except unicorn.UcError as error:
            if self.tracer.stop == Stop.RUNNING:
                self._pc = self._engine.reg_read(self._registers.pc)
                if error.errno == unicorn.UC_ERR_INSN_INVALID:
                    return self._report_instruction(timing=False)
                return self._crash(signal.SIGSEGV, str(error))
        stop, self._pc = self.tracer.stop, self.tracer.stop_pc
        if self._interrupted:
            self._status, self._timed_out = 128 + signal.SIGKILL, True
        elif stop == Stop.EXCEPTION:
            self._serve_exception(self.tracer.stop_detail)
        elif stop == Stop.UNDECODED:
            self._decode()
        elif stop == Stop.BAD_ACCESS:
            self._report_access(self.tracer.stop_detail, self.tracer.stop_address)
        elif stop == Stop.MISALIGNED:
            address = self.tracer.stop_address
            self._crash(signal.SIGBUS, f"unaligned ldm, stm, ldrd or the like at {address:#x}")
        elif stop == Stop.REFUSED:
            self._report_instruction(timing=not self._is_undefined())
        elif stop == Stop.RUNNING:  # it waits for an interrupt
            self._pc = self._engine.reg_read(self._registers.pc) - (2 if self._isa.thumb_bit else 4)
            self._report_instruction(timing=False)

    def _start(self, count: int = 0) -> None:
        never = 2**self._isa.bits - 4
        self._engine.emu_start(self._pc | self._isa.thumb_bit, never, count=count)

    def _decode(self) -> None:
        start, instructions = self._isa.decode(self._memory, self._pc)
        slot = (start - self._memory.code.start) // 2
        self._code[slot : slot + len(instructions)] = [*instructions]

    def _serve_exception(self, number: int) -> None:
        if number in (_PREFETCH_ABORT, _DATA_ABORT):
            return self._crash(signal.SIGBUS, "misaligned access")
        if number != _SUPERVISOR_CALL:
            return self._report_instruction(timing=False)
        call = self._engine.reg_read(self._registers.call)
        arguments = [self._engine.reg_read(register) for register in self._registers.arguments]
        if call == _HYPERCALL:
            result = self._hypercall(arguments[0])
        else:
            result = self._kernel.call(call, arguments)
            self._status = self._kernel.exit_status
        if call == kernel.MPROTECT:
            for engine in self._engines:
                engine.ctl(unicorn.UC_CTL_TLB_FLUSH, unicorn.UC_CTL_IO_WRITE)
        self._engine.reg_write(self._registers.arguments[0], result % 2**self._isa.bits)

    def ends_a_span(self) -> bool:
        """Whether that is what the engine has stopped for."""
        if (self.tracer.stop, self.tracer.stop_detail) != (Stop.EXCEPTION, _SUPERVISOR_CALL):
            return False
        registers = (self._registers.call, self._registers.arguments[0])
        return [*map(self._engine.reg_read, registers)] == [_HYPERCALL, _END_SPAN]

    def _hypercall(self, request: int) -> int:
        if request == _BEGIN_SPAN and not self._in_span:
            self.tracer.last_flow = Flow.PLAIN
            if self._observer.begin(self.tracer):
                self._switch_to(self._hooked)
        elif request == _END_SPAN and self._in_span:
            self.spans.append(self._observer.end(self.tracer))
            self._switch_to(self._plain)
        else:
            return -kernel.EINVAL
        self._in_span = not self._in_span
        return 0

    def _switch_to(self, engine: "unicorn.Uc") -> None:
        if engine is not self._engine:
            self._isa.copy_registers(self._engine, engine)
            self._engine = engine

    def _is_undefined(self) -> bool:
        """Whether the processor itself rejects the next instruction. It may run it to find out."""
        self._switch_to(self._plain)
        self.tracer.stop = Stop.RUNNING
        with contextlib.suppress(unicorn.UcError):
            self._start(count=1)
        return bool(self.tracer.stop == Stop.EXCEPTION and self.tracer.stop_detail == _UNDEFINED)

    def _report_instruction(self, timing: bool) -> None:
        self._crash(signal.SIGILL, self._isa.explain(self._memory, self._pc, timing))

    def _report_access(self, access: int, address: int) -> None:
        target = f"{address:#x} ({self._memory.describe(address)})"
        if access in _ACCESSES:
            if self._memory.is_stack_overflow(address, self._engine.reg_read(self._registers.sp)):
                return self._crash(signal.SIGSEGV, f"{STACK_OVERFLOW}, passed")
            return self._crash(signal.SIGSEGV, f"{_ACCESSES[access]} {target}")
        self._pc = self._engine.reg_read(self._registers.link) - 4
        self._crash(signal.SIGSEGV, f"jump to {target}, with the last call")

    def _crash(self, number: int, what: str) -> None:
        self._fault = f"{what} in {Symbols(self._image).locate(self._pc)}"
        self._status = 128 + number
