"""A program may print without end, and neither fills the memory nor loses a record."""

import random
import re
import sys
import tracemalloc

import pytest

from kemrig.core import process
from kemrig.core.capture import TAIL_BYTES, WHOLE_BYTES, Capture

RECORD = re.compile(rb'@\{"event".*\n')


def python(program, timeout=120, stdin=b""):
    return process.run([sys.executable, "-c", f"import os, sys\n{program}"], timeout, stdin)


@pytest.mark.parametrize("seed", range(20))
def test_every_record_is_kept_wherever_the_chunks_end(seed):
    rng = random.Random(seed)
    noise = [b"", b"@", b'@{"ev', b"log\n", b"x" * 3000]
    output = b"".join(
        rng.choice(noise)
        + b'@{"event":"bytes","hex":"%s"}\n' % rng.randbytes(n % 30).hex().encode()
        for n in range(200)
    )
    output += b"last words"
    capture, position = Capture(whole=rng.randrange(500)), 0
    while position < len(output):
        size = rng.choice([1, 2, 7, 100])
        capture.feed(output[position : position + size])
        position += size
    assert RECORD.findall(capture.content()) == RECORD.findall(output)
    assert capture.content().endswith(b"last words")
    assert len(RECORD.sub(b"", capture.content())) < 600 + TAIL_BYTES


def test_records_are_bounded_too():
    capture = Capture(whole=10, most=1000)
    for _ in range(1000):
        capture.feed(b'@{"event" without an end')
    assert len(capture.content()) < 1100


@pytest.mark.parametrize("text", [b"again\n", b"again"])
@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_flood_takes_little_memory(descriptor, text):
    tracemalloc.start()
    done = python(f"for _ in range(3000): os.write({descriptor}, {text} * 20000)")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert done.status == 0
    assert (done.stdout + done.stderr).endswith(text * 10)
    assert peak < 4 * WHOLE_BYTES


def test_an_endless_flood_ends_at_the_deadline():
    done = process.run(["yes"], timeout=0.3)
    assert done.timed_out
    assert len(done.stdout) <= WHOLE_BYTES + (1 << 17)


@pytest.mark.parametrize(("line", "times_out"), [('@{"event":"call"}', False), ("a log", True)])
def test_records_renew_the_time_and_logs_do_not(line, times_out):
    script = 'for i in $(seq 15); do echo "$0"; sleep 0.2; done'
    assert process.run(["sh", "-c", script, line], timeout=2.5).timed_out == times_out


def test_tens_of_megabytes_of_records_go_in_and_come_back():
    records = (b'@{"event":"bytes","hex":"%s"}\n' % (b"ab" * 500_000)) * 40
    assert process.run(["cat"], 120, records).stdout == records


def test_data_comes_back_whole():
    archive = random.Random(1).randbytes(WHOLE_BYTES + (1 << 20))
    assert process.run(["cat"], 120, archive, whole=True).stdout == archive


def test_a_program_need_not_read_its_input():
    assert python("sys.exit(3)", stdin=bytes(1 << 20)).status == 3
