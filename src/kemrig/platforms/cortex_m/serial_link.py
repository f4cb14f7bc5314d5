"""This end of the line to a bare board's runner. common/hal/m4/serial.c is the other.

Besides records, the runner sends notices: `boot` as it starts, `more` when it can take one frame
of the job, and one that says how the job ended. Then it resets itself.
"""

import re
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kemrig.core import process
from kemrig.core.capture import Capture
from kemrig.core.errors import DoesNotFit
from kemrig.platforms.base import Transcript

if TYPE_CHECKING:
    import serial

BAUD = 115200
_FRAME_START, _FRAME_BYTES = b"\2", 508
_NOTICE = re.compile(rb"#([a-z]+) ([0-9a-f]{8}) ([0-9a-f]{8})\n")
_NOTICE_BYTES = 32  # at most
_GREETING_BYTES = 4096  # at most, from `boot` to the first `more`
_FAULT_BITS = {
    0: "a jump to memory that cannot run",
    1: "an access outside its memory",
    8: "a jump outside its memory",
    9: "an access outside its memory",
    10: "an access outside its memory",
    16: "a trap or an undefined instruction",
    17: "a jump to an even address",
    24: "an unaligned ldm, stm, ldrd or the like",
}


def frames(job: bytes) -> Iterator[bytes]:
    checksum = zlib.adler32(b"")
    for start in range(0, len(job), _FRAME_BYTES):
        part = job[start : start + _FRAME_BYTES].ljust(_FRAME_BYTES)
        checksum = zlib.adler32(part, checksum)
        yield _FRAME_START + part + checksum.to_bytes(4, "big")


def ended_well(output: bytes) -> bool:
    """Whether the runner is resetting itself, with nothing of the job still on its way."""
    return output.endswith(b"#exit 00000000 00000000\n")


def transcript_of(output: bytes, image: Path, timed_out: bool = False) -> Transcript:
    """`output` starts with the runner's `boot`."""
    records = _NOTICE.sub(b"", output)
    for word, first, second in _NOTICE.findall(output)[1:]:
        if word != b"more":
            return Transcript(records, _failure(word, int(first, 16), int(second, 16), image))
    return Transcript(records, timed_out=timed_out)


def _failure(word: bytes, first: int, second: int, image: Path) -> str | None:
    if word == b"exit":
        return f"exited with status {first}" if first else None
    if word == b"full":
        raise DoesNotFit(f"the buffers need at least {first:,} bytes, and {second:,} are free")
    if word == b"overflow":
        return f"stack overflow: the board has {first:,} bytes of stack"
    if word == b"fault":
        from kemrig.emulator.symbols import Symbols  # slow to import

        cause = next((text for bit, text in _FAULT_BITS.items() if first >> bit & 1), "a fault")
        return f"{cause} (CFSR {first:#010x}) in {Symbols(image).locate(second)}"
    if word == b"boot":
        return "the board reset in mid-run; check its power and its cable"
    return "noise on the serial line; check the connection"


class Link:
    """Over an open port, whose reads give up after a moment."""

    def __init__(self, port: "serial.Serial") -> None:
        self._port = port
        self._received = bytearray()

    def forget(self) -> None:
        self._port.reset_input_buffer()
        self._received.clear()

    def _read(self) -> None:
        process.check_cancelled()
        self._received += self._port.read(self._port.in_waiting or 1)

    def await_runner(self, timeout: float) -> bool:
        """Whether one has started and asks for its job. Drops whatever came before its start."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            notices = list(_NOTICE.finditer(self._received))[-2:]
            if [n[1] for n in notices] == [b"boot", b"more"] and not self._port.in_waiting:
                del self._received[: notices[0].start()]
                return True
            del self._received[:-_GREETING_BYTES]
            self._read()
        return False

    def run(self, job: bytes, timeout: float) -> tuple[bytes, bool]:
        """The output, and whether it timed out. Lines are slow, so each frame gets `timeout`."""
        waiting, output = frames(job), Capture()

        def keep(length: int) -> None:
            output.feed(bytes(self._received[:length]))
            del self._received[:length]

        boot = _NOTICE.match(self._received)
        assert boot
        keep(boot.end())
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            notice = _NOTICE.search(self._received)
            if not notice:
                keep(max(0, len(self._received) - _NOTICE_BYTES))
                self._read()
                continue
            frame = next(waiting, None) if notice[1] == b"more" else None
            keep(notice.end())
            if not frame:
                return output.content(), False
            self._port.write(frame)
            deadline = time.monotonic() + timeout
        keep(len(self._received))
        return output.content(), True
