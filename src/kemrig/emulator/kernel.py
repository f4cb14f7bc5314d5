"""The few Linux system calls that a runner makes."""

import io
from collections.abc import Sequence

from kemrig.core.capture import Capture
from kemrig.emulator.memory import PAGE, READ, WRITE, Memory

# Numbers of Linux on AArch64, whatever the host.
READ_CALL, WRITE_CALL, EXIT, EXIT_GROUP, MMAP, MPROTECT = 63, 64, 93, 94, 222, 226
EBADF, ENOMEM, EFAULT, EINVAL, ENOSYS = 9, 12, 14, 22, 38
_MAP_FIXED, _MAP_ANONYMOUS = 0x10, 0x20


class Kernel:
    def __init__(self, memory: Memory, stdin: bytes) -> None:
        self._memory = memory
        self._stdin = io.BytesIO(stdin)
        self.output = Capture()
        self.exit_status: int | None = None

    def call(self, number: int, arguments: Sequence[int]) -> int:
        """The result of a system call, or its negated error number."""
        if number == READ_CALL:
            return self._read(*arguments[:3])
        if number == WRITE_CALL:
            return self._write(*arguments[:3])
        if number == MMAP:
            return self._mmap(*arguments[1:4])
        if number == MPROTECT:
            return self._mprotect(*arguments[:3])
        if number in (EXIT, EXIT_GROUP):
            self.exit_status = arguments[0] & 0xFF
            return 0
        return -ENOSYS

    def _read(self, descriptor: int, address: int, length: int) -> int:
        if descriptor != 0:
            return -EBADF
        if not self._memory.allows(address, length, WRITE):
            return -EFAULT
        data = self._stdin.read(length)
        self._memory.bytes[address : address + len(data)] = data
        return len(data)

    def _write(self, descriptor: int, address: int, length: int) -> int:
        if descriptor not in (1, 2):
            return -EBADF
        if not self._memory.allows(address, length, READ):
            return -EFAULT
        self.output.feed(self._memory.bytes[address : address + length])
        return length

    def _mmap(self, length: int, access: int, flags: int) -> int:
        if not length or flags & (_MAP_FIXED | _MAP_ANONYMOUS) != _MAP_ANONYMOUS:
            return -EINVAL
        return self._memory.map(length, access) or -ENOMEM

    def _mprotect(self, address: int, length: int, access: int) -> int:
        if address % PAGE:
            return -EINVAL
        return 0 if self._memory.protect(address, length, access) else -ENOMEM
