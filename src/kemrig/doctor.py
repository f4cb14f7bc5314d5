"""Tries a platform from end to end, and says what stands in the way."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kemrig.building import compilers
from kemrig.building.build import build
from kemrig.core.errors import KemrigError
from kemrig.core.values import Config
from kemrig.core.workspace import Workspace
from kemrig.platforms import BUILT_IN
from kemrig.platforms.base import Conditions, Platform
from kemrig.platforms.hosts import host_files
from kemrig.runner import counters
from kemrig.runner.protocol import Runner
from kemrig.variants.catalog import Catalog


@dataclass(frozen=True)
class Diagnosis:
    status: Literal["ok", "note", "fail"]
    topic: str
    text: str


def examine(workspace: Workspace, platform: Platform, timeout: float) -> Iterator[Diagnosis]:
    topic = "connection"
    try:
        platform.open()
        machine = platform.machine
        parts = (machine.board, machine.cpu, machine.arch, machine.kernel)
        yield Diagnosis("ok", "machine", ", ".join(filter(None, parts)))

        topic = "compiler"
        compiler = platform.compiler(platform.default_compiler)
        yield Diagnosis("ok", topic, f"{compiler.version} {platform.arch_flags}".strip())
        yield Diagnosis("ok", "--cc", ", ".join(compilers.installed(machine.arch)))

        topic = "runner"
        catalog = Catalog(workspace)
        entry = catalog.reference(catalog.featured_schemes()[-1])
        assert entry
        config = Config(compiler, arch_flags=platform.arch_flags, features=platform.features)
        with platform.building(timeout):
            image = build(catalog.describe(entry), config, platform)
        runner = Runner(platform, image, timeout)
        with platform.shared(timeout):
            sizes = runner.sizes
        yield Diagnosis("ok", topic, f"{entry} builds and runs ({sizes['pk']}-byte public key)")

        topic = "counter"
        if not platform.counters:
            yield Diagnosis("note", topic, "none: this platform is for `kemrig test`")
            return
        with platform.shared(timeout):
            counter = counters.choose(runner)
        core = "" if platform.core is None else f", on core {platform.core}"
        status: Literal["ok", "note"] = "ok" if counter.unit == "cycles" else "note"
        yield Diagnosis(status, topic, f"{counter.name}: {counter.origin} {counter.unit}{core}")
        yield from _conditions(platform.conditions())
    except KemrigError as error:
        yield Diagnosis("fail", topic, str(error))
    finally:
        platform.close()


def _conditions(conditions: Conditions) -> Iterator[Diagnosis]:
    if conditions.governor == "performance":
        yield Diagnosis("ok", "governor", f"performance, at {conditions.clock_mhz} MHz")
    elif conditions.governor:
        remedy = "echo performance | sudo tee /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor"
        yield Diagnosis("note", "governor", f"{conditions.governor}; for steady figures: {remedy}")
    if conditions.temperature_c:
        yield Diagnosis("ok", "temperature", f"{conditions.temperature_c:.0f} °C")
    if conditions.throttled:
        yield Diagnosis("fail", "throttling", "it is throttled; cool it and check its power supply")
    elif conditions.throttled is not None:
        yield Diagnosis("ok", "throttling", "none")


def platform_names(workspace: Workspace) -> list[str]:
    return [*BUILT_IN, *host_files(workspace.hosts)]
