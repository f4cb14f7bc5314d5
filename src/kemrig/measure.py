"""Turns a plan into measurements: builds in parallel, then times each platform's cells together."""

import itertools
import logging
import statistics
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime

from kemrig import counters, operations, process
from kemrig.build import build
from kemrig.calls import Case, Outcome, call
from kemrig.errors import DoesNotFit, KemrigError, TargetError, unknown_name
from kemrig.footprint import code_size
from kemrig.journal import Journal
from kemrig.memory_use import MemoryUse, memory_use
from kemrig.model import Config, Counter, Image
from kemrig.operations import NOTHING, Operation
from kemrig.plan import Cell, Plan
from kemrig.platforms.base import Conditions, Platform
from kemrig.protocol import Runner, RunnerFailed
from kemrig.sampling import Policy, Subject, sample_emulated, sample_interleaved
from kemrig.store import Hardware, Measurement, Run, Toolchain

log = logging.getLogger(__name__)

PRIMITIVES = ("sha2", "sha3", "aes", "randombytes")  # as in common/share.h
SHARE_ROUNDS = 5


@dataclass(frozen=True)
class Request:
    """What to measure."""

    speed: bool = True
    every_kernel: bool = False  # and stage; otherwise only the headline kernel
    stack: bool = False
    hashing: bool = False
    size: bool = False
    counter: str = "auto"
    policy: Policy = field(default_factory=Policy)
    timeout: float = 120

    def __post_init__(self) -> None:
        choices = ["auto", *(c.name for c in counters.COUNTERS.values() if c.origin == "measured")]
        if self.counter not in choices:
            raise unknown_name("counter", self.counter, choices)


@dataclass
class _Built:
    cell: Cell
    image: Image
    hashing_image: Image | None
    memory: MemoryUse = field(default_factory=MemoryUse)


class Bench:
    def __init__(self, plan: Plan, request: Request, journal: Journal) -> None:
        self.plan, self.request, self.journal = plan, request, journal
        self.errors = list(plan.errors)

    def run(self) -> Run:
        built = dict(process.parallel(self._build, self.plan.cells))
        pending = [item for item in map(built.get, self.plan.cells) if item]
        pending = [item for item in pending if not self.journal.reuse(**self._identity(item))]

        # Emulation loads this machine, so it is over before anything real is timed.
        emulated = [[item] for item in pending if _is_emulated(item.cell.platform)]
        dict(process.parallel(lambda i: self._on_platform(emulated[i]), range(len(emulated))))
        real: dict[Platform, list[_Built]] = {}
        for item in pending:
            if not _is_emulated(item.cell.platform):
                real.setdefault(item.cell.platform, []).append(item)
        dict(process.parallel(lambda key: self._on_platform(real[key]), real, len(real)))

        self.errors += self.plan.wholly_dropped()
        order = [(c.platform.name, c.variant.scheme, c.variant.name) for c in self.plan.cells]
        builds = [_toolchain(cell) for cell in self.plan.cells]
        measurements = sorted(
            self.journal.measurements,
            key=lambda m: (
                order.index((m.platform, m.scheme, m.variant)),
                builds.index(m.compiler),
            ),
        )
        return self.journal.run(
            complete=True,
            measurements=measurements,
            failures=[error.cause for error in self.errors],
            skips=[str(skip) for skip in self.plan.skips],
        )

    def _build(self, cell: Cell) -> _Built | None:
        def image(config: Config) -> Image:
            return build(self.plan.workspace, cell.variant, config, cell.platform)

        try:
            hashing = replace(cell.config, instrument="hashing")
            return _Built(
                cell, image(cell.config), image(hashing) if self.request.hashing else None
            )
        except DoesNotFit as error:
            self.plan.drop(cell, error.cause)
        except KemrigError as error:
            self.errors.append(error)
        return None

    def _on_platform(self, items: list[_Built]) -> None:
        platform = items[0].cell.platform
        try:
            counter = counters.choose(self._runner(items[0]), self.request.counter)
            for _, group in itertools.groupby(items, lambda item: item.cell.variant.scheme):
                with platform.exclusive(self.request.timeout):
                    self._measure_together(list(group), counter)
        except TargetError as error:  # the platform itself has failed
            self.errors.append(error)

    def _measure_together(self, items: list[_Built], counter: Counter) -> None:
        platform, policy = items[0].cell.platform, self.request.policy
        ready = []
        for item in items:
            log.info(
                "%s %s", "estimating" if counter.origin == "estimated" else "checking", item.cell
            )
            try:
                subject = self._prepare(item, counter)
                if platform.deterministic:
                    sample_emulated(subject, policy)
                ready.append((item, subject))
                for reason in subject.left_out:
                    self.plan.skip(item.cell, reason)
            except DoesNotFit as error:
                self.plan.drop(item.cell, error.cause)
            except RunnerFailed as error:
                self._fail(item, error)

        conditions = [platform.conditions()]
        if self.request.speed and ready and not platform.deterministic:
            conditions = sample_interleaved(platform, [subject for _, subject in ready], policy)
        for item, subject in ready:
            try:
                if subject.failure:
                    self._fail(item, subject.failure)
                else:
                    self.journal.add(self._measurement(item, subject, conditions))
            except RunnerFailed as error:
                self._fail(item, error)

    def _fail(self, item: _Built, error: KemrigError) -> None:
        self.errors.append(TargetError(f"{item.cell}: {error.cause}", error.hint))

    def _runner(self, item: _Built) -> Runner:
        return Runner(item.cell.platform, item.image, self.request.timeout)

    def _prepare(self, item: _Built, counter: Counter) -> Subject:
        runner, variant = self._runner(item), item.cell.variant
        kem = operations.kem_operations(runner.sizes)
        inputs, outcomes = round_trip(runner)
        if self.request.stack:
            item.memory = memory_use(self.plan.workspace, item.cell, runner, outcomes)

        timed: list[Operation] = [*kem, *operations.kernels(variant), *operations.stages(variant)]
        if not self.request.every_kernel:
            timed = [o for o in timed if o in kem or o.name in variant.words("HEADLINE_KERNEL")]
        return Subject(str(variant), runner, counter, timed * self.request.speed, inputs)

    def _shares(self, item: _Built, subject: Subject) -> dict[str, dict[str, float]]:
        """From the instrumented build. A primitive that was never entered has no entry."""
        if not item.hashing_image:
            return {}
        runner = replace(subject.runner, image=item.hashing_image)
        twin = Subject(subject.name, runner, subject.counter, [], subject.inputs)
        wanted = dict.fromkeys(operations.kem_operations(subject.runner.sizes), 1)
        rounds = 1 if runner.platform.deterministic else SHARE_ROUNDS
        seen: dict[str, dict[str, list[float]]] = {}
        for seed in range(1, rounds + 1):
            records = twin.time(wanted, seed)
            overhead = statistics.median(records.pop(NOTHING.name)["values"] or [0])
            for name, record in records.items():
                spent, entries = (
                    record["shares"][: len(PRIMITIVES)],
                    record["shares"][len(PRIMITIVES) :],
                )
                total = sum(record["values"]) - (2 * sum(entries) + 1) * overhead
                for primitive, time, count in zip(PRIMITIVES, spent, entries, strict=True):
                    if count and total > 0:
                        share = min(1, max(0, time - count * overhead) / total)
                        seen.setdefault(name, {}).setdefault(primitive, []).append(share)
        return {
            name: {primitive: round(statistics.median(s), 5) for primitive, s in shares.items()}
            for name, shares in seen.items()
        }

    def _identity(self, item: _Built) -> dict[str, object]:
        cell = item.cell
        return {
            "scheme": cell.variant.scheme,
            "variant": cell.variant.name,
            "platform": cell.platform.name,
            "compiler": _toolchain(cell),
            "source_hash": item.image.source_hash,
            "build_id": item.image.build_id,
        }

    def _measurement(self, item: _Built, subject: Subject, seen: list[Conditions]) -> Measurement:
        variant = item.cell.variant
        return Measurement.model_validate(
            self._identity(item)
            | {
                "level": variant.facts.get("LEVEL") or None,
                "drop_in": bool(variant.words("DROP_IN")),
                "finished": datetime.now(UTC).replace(microsecond=0),
                "hardware": _hardware(item.cell.platform, seen),
                "counter": subject.counter.name,
                "unit": subject.counter.unit,
                "origin": subject.counter.origin,
                "retaken": subject.retaken,
                "sizes": asdict(subject.runner.sizes),
                "headline_kernel": variant.facts.get("HEADLINE_KERNEL") or None,
                "timings": subject.timings() if self.request.speed else [],
                "shares": self._shares(item, subject),
                **asdict(item.memory),
                "code": code_size(item.image) if self.request.size else {},
            }
        )


def round_trip(runner: Runner) -> tuple[dict[str, bytes], list[Outcome]]:
    """A valid pk, sk and ct, and the calls that made them. Wrong code is never timed."""
    cases = [Case(o, "before timing") for o in operations.kem_operations(runner.sizes)]
    keys, sent, received = outcomes = call(runner, cases)
    if any(outcome.status for outcome in outcomes) or sent["ss"] != received["ss"]:
        hint = "`kemrig test` tells more; wrong code is not timed"
        raise RunnerFailed("it fails a round trip", hint, [], hung=False)
    return {"pk": keys["pk"], "sk": keys["sk"], "ct": sent["ct"]}, outcomes


def _is_emulated(platform: Platform) -> bool:
    return platform.deterministic and not platform.is_board


def _toolchain(cell: Cell) -> Toolchain:
    config, compiler = cell.config, cell.config.compiler
    return Toolchain(
        name=compiler.name,
        version=compiler.version,
        opt=config.opt,
        lto=config.lto,
        flags=config.flags,
    )


def _hardware(platform: Platform, seen: list[Conditions]) -> Hardware:
    machine = platform.machine
    clocks = [c.clock_mhz for c in seen if c.clock_mhz]
    verdicts = [c.throttled for c in seen if c.throttled is not None]
    changed = any(
        a.throttle_history != b.throttle_history
        for a, b in zip(seen[::2], seen[1::2], strict=False)
    )
    return Hardware(
        board=machine.board,
        cpu=machine.cpu,
        arch=machine.arch,
        kernel=machine.kernel,
        core=platform.core,
        governor=seen[-1].governor,
        clock_mhz=statistics.median_low(clocks) if clocks else None,
        temperature_c=max((c.temperature_c for c in seen if c.temperature_c), default=None),
        throttled=changed or (any(verdicts) if verdicts else None),
    )
