"""Picks the counter for a platform, once, and explains a refusal."""

import errno
import logging
import os

from kemrig.errors import TargetError
from kemrig.model import Counter
from kemrig.operations import NOTHING
from kemrig.protocol import Job, Runner, RunnerFailed

log = logging.getLogger(__name__)

COUNTERS = {
    counter.name: counter
    for counter in (
        Counter("perf", "cycles", "measured"),
        Counter("pmccntr", "cycles", "measured"),
        Counter("kperf", "cycles", "measured"),
        Counter("tsc", "ticks", "measured"),
        Counter("clock", "ns", "measured"),
        Counter("dwt", "cycles", "measured"),
        Counter("icount", "instructions", "counted"),
        Counter("model", "cycles", "estimated"),
    )
}
_OR_CLOCK = "or pass --counter clock for nanoseconds"


class CounterUnavailable(TargetError):
    pass


def start_job(runner: Runner, counter: Counter) -> Job:
    job = Job()
    if runner.platform.core is not None:
        job.add("pin", runner.platform.core)
    job.add("counter", counter.name)
    return job


def require_started(runner: Runner, counter: Counter, records: list[dict[str, object]]) -> None:
    """Raise if the runner could not follow `start_job`."""
    name = runner.platform.name
    for record in records:
        code = record.get("errno")
        if not isinstance(code, int) or code == 0:
            continue
        if record["event"] == "pin":
            cause = f"{name}: cannot pin to core {runner.platform.core} ({os.strerror(code)})"
            raise TargetError(cause, "set `core` in the hosts file to one that is online")
        raise _refusal(name, counter.name, code)


def choose(runner: Runner, requested: str = "auto") -> Counter:
    """A board gets PMU cycles or an error. Only `native` goes on to a timer, and says so."""
    platform = runner.platform
    if "model" in platform.counters:
        return COUNTERS["model"]
    requested = platform.chosen_counter if requested == "auto" else requested
    refusal = None
    for name in platform.counters if requested == "auto" else [requested]:
        counter = COUNTERS[name]
        try:
            _try(runner, counter)
        except CounterUnavailable as error:
            refusal = refusal if counter.unit != "cycles" and refusal else error
            continue
        if refusal and counter.unit != "cycles":
            log.warning("%s; its figures are %s, not cycles", refusal.cause, counter.unit)
        return counter
    assert refusal
    raise refusal


def _try(runner: Runner, counter: Counter) -> None:
    name = runner.platform.name
    job = start_job(runner, counter)
    job.invoke(f"time 0 {10 if runner.platform.deterministic else 1000}", NOTHING)
    try:
        records = runner.run(job).records
    except RunnerFailed as failure:
        require_started(runner, counter, failure.records)
        if counter.name == "pmccntr" and "SIGILL" in failure.cause:
            raise CounterUnavailable(
                f"{name}: PMCCNTR_EL0 is closed to user space",
                "load pqax's enable_ccr module, or pass --counter perf",
            ) from None
        raise
    require_started(runner, counter, records)
    if records[-1]["values"] and not any(records[-1]["values"]):
        hint = f"enable the PMU (reload enable_ccr, or pass the PMU into the VM), {_OR_CLOCK}"
        if counter.name == "dwt":
            hint = "QEMU has no cycle counter; use a real board, or -p emu-m4 for estimates"
        raise CounterUnavailable(f"{name}: the counter {counter.name} never advances", hint)


def _refusal(platform: str, counter: str, code: int) -> CounterUnavailable:
    if counter == "kperf":
        return CounterUnavailable(f"{platform}: kperf is refused", f"run as root, {_OR_CLOCK}")
    if counter != "perf":
        return CounterUnavailable(f"{platform} has no counter {counter}", "pass --counter auto")
    if code in (errno.EACCES, errno.EPERM):
        return CounterUnavailable(
            f"{platform}: the kernel refuses you perf_event_open ({errno.errorcode[code]})",
            f"run `sudo sysctl kernel.perf_event_paranoid=2` there, {_OR_CLOCK}",
        )
    return CounterUnavailable(
        f"{platform}: the kernel offers no PMU cycle counter ({errno.errorcode.get(code, code)})",
        "use a kernel whose device tree has the arm-pmu node (a virtual machine must pass the PMU "
        f"through), {_OR_CLOCK}",
    )
