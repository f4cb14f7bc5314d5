"""An AArch64 Linux process under Unicorn.

Two engines share its memory: a plain one, and one that calls a hook before every instruction.
The registers move between them where a span begins or ends, so unobserved code runs at full
speed and neither engine has to translate anything twice.
"""

import contextlib
import ctypes
import signal
from pathlib import Path

import unicorn
from unicorn import arm64_const as arm64

from kemrig.emulator import kernel, library, memory
from kemrig.emulator.a72 import decode
from kemrig.emulator.hooks import Stop, Tracer, address_of
from kemrig.emulator.instruction import Flow
from kemrig.emulator.observers import Observer
from kemrig.emulator.results import Execution, Span
from kemrig.emulator.symbols import Symbols

_HYPERCALL, _BEGIN_SPAN, _END_SPAN = 0x4B00, 1, 2  # the hooks answer the third themselves
_UNDEFINED, _SUPERVISOR_CALL, _PREFETCH_ABORT, _DATA_ABORT = 1, 2, 3, 4  # QEMU's exception numbers
_ARGUMENTS = range(arm64.UC_ARM64_REG_X0, arm64.UC_ARM64_REG_X3 + 1)
_ACCESSES = {
    unicorn.UC_MEM_READ_UNMAPPED: "read from",
    unicorn.UC_MEM_WRITE_UNMAPPED: "write to",
}
_ENABLE_VECTORS = 3 << 20
_NEVER = 2**64 - 4
_TRANSLATION_BYTES = 64 << 20

# Code is decoded by Unicorn's own page, at which its translated blocks end too. Stopping inside a
# block would have the rest of it translated again.
_DECODE_BYTES = 1024


class Machine:
    def __init__(self, image: Path, space: memory.Memory, stdin: bytes, observer: Observer) -> None:
        self._image = image
        self._memory = space
        self._kernel = kernel.Kernel(space, stdin)
        self._observer = observer
        self._hooks = library.load("a72")
        self._code = (ctypes.c_char_p * (len(space.code) // 2))()
        self.tracer = Tracer(
            pc_register=arm64.UC_ARM64_REG_PC,
            call_register=arm64.UC_ARM64_REG_X8,
            argument_register=arm64.UC_ARM64_REG_X0,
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
            self.tracer.attach(self._hooked, unicorn.UC_HOOK_CODE, hook)
            self._engines.append(self._hooked)
        self._engine.reg_write(arm64.UC_ARM64_REG_SP, space.stack_pointer)
        self._pc = space.entry
        self._in_span = self._interrupted = self._timed_out = False
        self._fault: str | None = None
        self._status: int | None = None
        self.spans: list[Span] = []

    def _new_engine(self) -> "unicorn.Uc":
        engine = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        engine.ctl_set_cpu_model(arm64.UC_CPU_ARM64_A72)
        engine.ctl_set_tcg_buffer_size(_TRANSLATION_BYTES)
        engine.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
        engine.mem_map_ptr(0, memory.SIZE, unicorn.UC_PROT_ALL, address_of(self._memory.bytes))
        engine.reg_write(arm64.UC_ARM64_REG_CPACR_EL1, _ENABLE_VECTORS)
        self.tracer.attach(engine, unicorn.UC_HOOK_TLB_FILL, self._hooks.on_tlb_miss)
        # Any memory hook that covers a page slows every store to it.
        beyond = range(memory.SIZE, memory.SIZE + memory.PAGE)
        self.tracer.attach(engine, unicorn.UC_HOOK_MEM_UNMAPPED, self._hooks.on_bad_access, beyond)
        self.tracer.attach(engine, unicorn.UC_HOOK_INTR, self._hooks.on_exception)
        return engine

    def _new_plain_engine(self) -> "unicorn.Uc":
        """Hooks, unlike planted traps, leave data among the code as it is."""
        engine, code = self._new_engine(), self._memory.code
        for offset in decode.refused_offsets(self._memory.bytes[code.start : code.stop]):
            at = code[offset : offset + 1]
            self.tracer.attach(engine, unicorn.UC_HOOK_CODE, self._hooks.on_refused, at)
        return engine

    @property
    def running(self) -> bool:
        return self._status is None

    def result(self) -> Execution:
        assert self._status is not None
        output = bytes(self._kernel.output)
        return Execution(output, self._status, self._fault, self.spans, self._timed_out)

    def interrupt(self) -> None:
        """Ends the process from another thread. Repeat it: an engine that is starting misses it."""
        self._interrupted = True
        self._engine.emu_stop()

    def advance(self) -> None:
        """Runs until the hooks need Python, and serves them."""
        self.tracer.stop = Stop.RUNNING
        try:
            self._engine.emu_start(self._pc, _NEVER)
        except unicorn.UcError as error:
            if self.tracer.stop == Stop.RUNNING:
                self._pc = self._engine.reg_read(arm64.UC_ARM64_REG_PC)
                return self._crash(signal.SIGSEGV, str(error))
        stop, self._pc = self.tracer.stop, self.tracer.stop_pc
        if self._interrupted:
            self._status, self._timed_out = 128 + signal.SIGKILL, True
        elif stop == Stop.EXCEPTION:
            self._serve_exception(self.tracer.stop_detail)
        elif stop == Stop.UNDECODED:
            self._decode_page()
        elif stop == Stop.BAD_ACCESS:
            self._report_access(self.tracer.stop_detail, self.tracer.stop_address)
        elif stop == Stop.REFUSED:
            self._report_instruction(timing=not self._is_undefined())
        elif stop == Stop.RUNNING:  # it waits for an interrupt
            self._pc = self._engine.reg_read(arm64.UC_ARM64_REG_PC) - 4
            self._report_instruction(timing=False)

    def _decode_page(self) -> None:
        start = self._pc - self._pc % _DECODE_BYTES
        slot = (start - self._memory.code.start) // 2
        words = map(self._memory.word, range(start, start + _DECODE_BYTES, 4))
        self._code[slot : slot + _DECODE_BYTES // 2 : 2] = list(map(decode.decode, words))

    def _serve_exception(self, number: int) -> None:
        if number in (_PREFETCH_ABORT, _DATA_ABORT):
            return self._crash(signal.SIGBUS, "misaligned access")
        if number != _SUPERVISOR_CALL:
            return self._report_instruction(timing=False)
        call = self._engine.reg_read(arm64.UC_ARM64_REG_X8)
        arguments = [self._engine.reg_read(register) for register in _ARGUMENTS]
        if call == _HYPERCALL:
            result = self._hypercall(arguments[0])
        else:
            result = self._kernel.call(call, arguments)
            self._status = self._kernel.exit_status
        if call == kernel.MPROTECT:
            for engine in self._engines:
                engine.ctl(unicorn.UC_CTL_TLB_FLUSH, unicorn.UC_CTL_IO_WRITE)
        self._engine.reg_write(arm64.UC_ARM64_REG_X0, result % 2**64)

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
            engine.context_restore(self._engine.context_save())
            self._engine = engine

    def _is_undefined(self) -> bool:
        """Whether the processor itself rejects the next instruction. It may run it to find out."""
        self._switch_to(self._plain)
        self.tracer.stop = Stop.RUNNING
        with contextlib.suppress(unicorn.UcError):
            self._plain.emu_start(self._pc, _NEVER, count=1)
        return bool(self.tracer.stop == Stop.EXCEPTION and self.tracer.stop_detail == _UNDEFINED)

    def _report_instruction(self, timing: bool) -> None:
        self._crash(signal.SIGILL, decode.explain(self._memory.word(self._pc), timing))

    def _report_access(self, access: int, address: int) -> None:
        target = f"{address:#x} ({self._memory.describe(address)})"
        if access in _ACCESSES:
            return self._crash(signal.SIGSEGV, f"{_ACCESSES[access]} {target}")
        self._pc = self._engine.reg_read(arm64.UC_ARM64_REG_LR) - 4
        self._crash(signal.SIGSEGV, f"jump to {target}, with the last call")

    def _crash(self, number: int, what: str) -> None:
        self._fault = f"{what} in {Symbols(self._image).locate(self._pc)}"
        self._status = 128 + number
