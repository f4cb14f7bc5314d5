"""The protocol's guards, the sampling rules and the main table."""

import json
import random
import re
import types
import zlib
from pathlib import Path

import pytest
import toy_kem
from support import kemrig, mutated, speed_rows, write_variant

from kemrig.core.values import Image, Machine
from kemrig.measuring import sampling
from kemrig.platforms import probe
from kemrig.platforms.base import Conditions, Platform, Transcript
from kemrig.primitives.operations import Operation
from kemrig.runner import counters
from kemrig.runner.protocol import Job, Runner, RunnerFailed
from kemrig.runs.statistics import median_uncertainty

MULTIPLIERS = ["neon-good-rader-bruun", "neon-good-schonhage-bruun", "neon-good-thomas"]


def framed(*records, build="b1"):
    hello = {"event": "hello", "protocol": 1, "build": build}
    body = b"".join(b"@%s\n" % json.dumps(record).encode() for record in (hello, *records))
    end = {"event": "end", "records": len(records) + 1, "crc32": zlib.crc32(body)}
    return body + b"@%s\n" % json.dumps(end).encode()


class Replaying(Platform):
    name = "stand-in"
    counters = ("perf",)

    def __init__(self, output):
        self.output = output

    def execute(self, image, job, timeout, observe):
        return Transcript(self.output)


def runner_saying(output):
    return Runner(Replaying(output), Image(Path(), "b1", "", (), ()), timeout=1)


SAMPLES = {"event": "samples", "values": [151204]}


def test_logs_between_records_are_harmless():
    reply = runner_saying(b"Welcome!\n" + framed(SAMPLES).replace(b"\n@", b"\nlog\nlog@")).run(
        Job()
    )
    assert reply.records == [SAMPLES]


@pytest.mark.parametrize(
    ("output", "diagnosis"),
    [
        (framed(SAMPLES)[:-20], "stopped before the end"),
        (framed(SAMPLES).replace(b"151204", b"151205"), "checksum"),
        (framed(SAMPLES).replace(b"151204", b"151\xff04"), "checksum"),
        (framed(SAMPLES, build="b0"), "stale"),
    ],
)
def test_a_spoiled_reply_gives_no_figure(output, diagnosis):
    with pytest.raises(RunnerFailed, match=diagnosis):
        runner_saying(output).run(Job())


def test_a_counter_that_never_advances_is_refused():
    runner = runner_saying(framed({"event": "counter", "errno": 0}, SAMPLES | {"values": [0, 0]}))
    with pytest.raises(counters.CounterUnavailable, match="never advances"):
        counters.choose(runner)


@pytest.mark.parametrize("reading", [0, 2**64 - 5])
def test_a_cycle_counter_that_stops_or_goes_back_is_an_error(reading):
    runner, counter = runner_saying(b""), counters.COUNTERS["pmccntr"]
    counters.require_running(runner, counter, [40, 41])
    with pytest.raises(RunnerFailed, match="stopped or went back"):
        counters.require_running(runner, counter, [40, reading, 41])


class Throttling(Replaying):
    """Each execution takes ten seconds of its own time, and the chosen ones are throttled."""

    def __init__(self, throttled):
        self.throttled, self.executions, self.history = throttled, 0, 0

    def execute(self, image, job, timeout, observe):
        self.executions += 1
        self.history += self.executions in self.throttled
        counts = map(int, re.findall(rb"time \d+ (\d+)", job))
        records = (SAMPLES | {"status": 0, "retaken": 0, "values": [9] * n} for n in counts)
        return Transcript(framed(*records))

    def conditions(self):
        return Conditions(throttled=False, throttle_history=str(self.history))


@pytest.mark.parametrize(
    ("throttled", "gives_up"), [({5}, False), ({3, 5, 6, 9}, False), (range(5, 999), True)]
)
def test_only_lasting_throttling_ends_a_run_of_so_many_samples(monkeypatch, throttled, gives_up):
    platform = Throttling(throttled)
    clock = types.SimpleNamespace(monotonic=lambda: 10 * platform.executions, sleep=lambda _: None)
    monkeypatch.setattr(sampling, "time", clock)
    runner = Runner(platform, Image(Path(), "b1", "", (), ()), timeout=1)
    enc = Operation("enc", "enc", "operation", ())
    subject = sampling.Sampler("toy/ref", runner, counters.COUNTERS["perf"], [enc], {})
    sampling.sample_interleaved(platform, [subject], sampling.Policy(iterations=10, budget=1))
    assert bool(subject.failure) is gives_up
    assert subject.taken(enc) == (3 if gives_up else 10)


def test_the_interval_covers_the_median_and_narrows():
    rng = random.Random(1)

    def rounds(count):
        return [[round(rng.gauss(100_000, 1000))] for _ in range(count)]

    assert median_uncertainty(rounds(4)) == float("inf")
    # A median's standard error is 1.253 sigma / sqrt(n).
    assert median_uncertainty(rounds(900)) == pytest.approx(1.96 * 1.253 * 0.01 / 30, rel=0.3)


@pytest.mark.parametrize(
    ("facts", "throttled"),
    [
        ({}, None),
        ({"throttled": "0x50000", "millidegrees": "61000"}, False),
        ({"throttled": "0x50005"}, True),
        ({"throttled": "8"}, True),
        ({"undervoltage": "1"}, True),
        ({"millidegrees": "81000"}, True),
    ],
)
def test_signs_of_throttling_on_a_pi(facts, throttled):
    pi = Machine("aarch64", "Cortex-A72", "Raspberry Pi 4 Model B Rev 1.4")
    assert probe.conditions_from(facts, pi).throttled is throttled


def test_the_main_table():
    done = kemrig("speed", "-p", "emu-a72", "-i", "1")
    table = done.stdout
    schemes = re.findall(r"^(\w+) on emu-a72: estimated cycles", table, re.M)
    assert schemes == ["sntrup761", "ntrulpr761"]
    assert max(map(len, table.splitlines())) <= 100
    (skipped,) = re.findall("^skipped .*", done.stderr, re.M)
    assert "other processors" in skipped and "x86_64" in skipped and "cortex-m4" in skipped
    for variant in ["ref", *MULTIPLIERS]:
        assert len(re.findall(rf"^{variant} (.*×\)){{4}}$", table, re.M)) == 2


def test_estimates_repeat_exactly():
    arguments = ("ntrulpr761", "--variant", MULTIPLIERS[0], "-p", "emu-a72")
    rows = speed_rows(*arguments)
    assert rows == speed_rows(*arguments)
    assert all(0 < row["multiply_floor"] < row["median"] for row in rows)


def test_native_names_its_unit():
    rows = speed_rows("ntrulpr653", "--variant", "ref", "-p", "native", "--budget", "1")
    units = {"perf": "cycles", "pmccntr": "cycles", "tsc": "ticks", "clock": "ns"}
    assert all((row["unit"], row["origin"]) == (units[row["counter"]], "measured") for row in rows)
    assert all(row["samples"] >= 3 and row["median"] > 0 for row in rows)


def test_code_that_needs_enc_s_random_bytes_to_differ_from_the_key_s_is_timed(tmp_path):
    agreed = "digest(ss, message);\n    return 0;\n}\n"
    before, _, _ = toy_kem.KEM.rpartition(agreed)
    kem = f"{before}message[0] ^= !__builtin_memcmp(message, sk, 32);\n{agreed}"
    toy_kem.write(tmp_path / "picky", toy_kem.plain(**{"kem.c": kem}))
    done = kemrig("speed", "--impl", "toy=picky", "-p", "emu-m4", "-i", "1", cwd=tmp_path)
    assert "picky" in done.stdout


def test_wrong_code_is_not_timed(tmp_path):
    wrong = mutated(
        "families/ntruprime/ref/rq_mul_pair.c", "(h1, f1, g);", "(h1, f0, g); (void)f1;"
    )
    write_variant(tmp_path, "wrong", "MUL_PAIR := ./pair.c", {"pair.c": wrong}, "ntrulpr653")
    done = kemrig("speed", "ntrulpr653", "--variant", "wrong", cwd=tmp_path, status=1)
    assert "fails a round trip" in done.stderr
    assert done.stdout == ""
