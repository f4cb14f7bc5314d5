"""A runner that prints without end costs little memory, and loses no record."""

from pathlib import Path

from m4_board import SCHEME, write_toy
from support import kemrig, needs

from kemrig.core import capture
from kemrig.emulator import kernel
from kemrig.platforms.cortex_m import serial_link

NOISE = b"chatter\n" * (1 << 17)
FLOOD = 3 * capture.WHOLE_BYTES // len(NOISE)
RECORD = b'@{"event":"call"}\n'
MOST = capture.WHOLE_BYTES + 2 * len(NOISE)


def notice(word):
    return b"#%s 00000000 00000000\n" % word


class Port:
    in_waiting = 0

    def __init__(self, chunks):
        self._chunks = iter(chunks)

    def read(self, _size):
        return next(self._chunks, b"")

    def write(self, _frame):
        pass


def test_the_serial_line_keeps_records_and_the_ending():
    start = [NOISE, NOISE + notice(b"boot"), notice(b"more")]
    ending = notice(b"exit")
    link = serial_link.Link(
        Port([*start, *[NOISE] * FLOOD, RECORD, NOISE + ending[:9], ending[9:]])
    )
    assert link.await_runner(60)
    output, timed_out = link.run(b"end", 60)
    assert not timed_out and serial_link.ended_well(output) and len(output) < MOST
    transcript = serial_link.transcript_of(output, Path())
    assert RECORD in transcript.stdout and transcript.failure is None


class OpenMemory:
    bytes = NOISE + RECORD

    def allows(self, *_):
        return True


def test_the_emulator_keeps_records():
    linux = kernel.Kernel(OpenMemory(), b"")
    for _ in range(FLOOD):
        assert linux.call(kernel.WRITE_CALL, [1, 0, len(OpenMemory.bytes)]) > 0
    output = linux.output.content()
    assert output.count(RECORD) == FLOOD and len(output) < MOST


@needs("qemu-system-arm")
def test_qemu_s_endless_printing_times_out(tmp_path):
    write_toy(tmp_path, dec='void hal_send_str(const char *); for (;;) hal_send_str("chatter");')
    arguments = ["speed", SCHEME, "-p", "mps2-an386", "--timeout", 3]
    errors = kemrig(*arguments, cwd=tmp_path, status=1).stderr
    assert "timed out after 3 s" in errors and 1 <= errors.count("chatter") <= 10
