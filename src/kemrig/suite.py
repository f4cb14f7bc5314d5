"""Runs the checks over a plan's cells."""

import logging
import shlex
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from kemrig import process
from kemrig.build import build, readable
from kemrig.checks import CHECKS
from kemrig.checks.subject import Finding, NotApplicable, Reference, Subject
from kemrig.errors import KemrigError, TargetError, UsageError, unknown_name
from kemrig.model import Config
from kemrig.plan import Cell, Plan, obstacle
from kemrig.platforms.base import Platform
from kemrig.platforms.emulated import EmulatedA72
from kemrig.platforms.native import Native
from kemrig.protocol import Runner, RunnerFailed

log = logging.getLogger(__name__)

Status = Literal["pass", "fail", "skip"]


@dataclass(frozen=True)
class Options:
    checks: Sequence[str] = ()
    seed: int = 1
    deep: bool = False
    sanitize: bool = False
    timeout: float = 120
    shard: str = "1/1"

    def __post_init__(self) -> None:
        for name in self.checks:
            if name not in CHECKS:
                raise unknown_name("check", name, CHECKS)
        part, _, parts = self.shard.partition("/")
        if not (part.isdecimal() and parts.isdecimal() and 1 <= int(part) <= int(parts)):
            raise UsageError(f"--shard {self.shard} is not K/N", "write 1/4 to 4/4 for four parts")


@dataclass(frozen=True)
class Verdict:
    check: str
    status: Status
    seconds: float
    message: str = ""
    replay: str = ""


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    verdicts: list[Verdict]

    def having(self, status: Status) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.status == status]

    @property
    def status(self) -> Status:
        return "fail" if self.having("fail") else "pass" if self.having("pass") else "skip"


class Suite:
    def __init__(self, plan: Plan, options: Options) -> None:
        self.plan, self.options = plan, options
        cells = list(plan.cells)
        if options.sanitize:
            cells += [replace(c, config=replace(c.config, instrument="sanitize")) for c in cells]
        part, parts = map(int, options.shard.split("/"))
        self.cells = cells[part - 1 :: parts]
        self._references: dict[str, Reference | str] = {}
        self._turns = {cell.variant.scheme: threading.Lock() for cell in cells}
        self._native = Native()
        self._native.open()

    def results(self) -> Iterator[CellResult]:
        """As they finish."""
        return (result for _, result in process.parallel(self._test, self.cells))

    def _test(self, cell: Cell) -> CellResult:
        started = time.monotonic()
        try:
            image = build(self.plan.workspace, cell.variant, cell.config, cell.platform)
            reference = self._reference(cell.variant.scheme)
        except KemrigError as error:
            return CellResult(cell, [self._failure(cell, "build", str(error), started)])
        if isinstance(reference, Reference) and reference.runner.image == image:
            reference = "this very build is the reference"
        runner = Runner(cell.platform, image, self.options.timeout)
        subject = Subject(cell, runner, reference, self.options.seed, self.options.deep)

        log.info("testing %s", cell)
        verdicts: list[Verdict] = []
        abandoned = False
        for name in (name for name in CHECKS if name in (self.options.checks or CHECKS)):
            started = time.monotonic()
            try:
                if abandoned:
                    raise NotApplicable("an earlier check hung or lost its platform")
                CHECKS[name](subject)
                verdicts.append(Verdict(name, "pass", time.monotonic() - started))
            except NotApplicable as reason:
                verdicts.append(Verdict(name, "skip", time.monotonic() - started, str(reason)))
            except (Finding, KemrigError) as error:
                verdicts.append(self._failure(cell, name, str(error), started))
                abandoned = (
                    error.hung
                    if isinstance(error, RunnerFailed)
                    else isinstance(error, TargetError)
                )
        return CellResult(cell, verdicts)

    def _failure(self, cell: Cell, check: str, message: str, started: float) -> Verdict:
        words = ["kemrig", "test", *self.plan.arguments(cell)]
        words += ["--sanitize"] * bool(cell.config.instrument) + ["--deep"] * self.options.deep
        words += ["--seed", str(self.options.seed)]
        if check not in ("build", "memory", "registers"):  # those two judge the others' calls too
            words += ["--check", check]
        message = readable(message, self.plan.workspace.stage)
        return Verdict(check, "fail", time.monotonic() - started, message, shlex.join(words))

    def _reference(self, scheme: str) -> Reference | str:
        """Built once, with the default compiler, for this machine if it can run here."""
        with self._turns[scheme]:
            if scheme not in self._references:
                self._references[scheme] = self._build_reference(scheme)
            return self._references[scheme]

    def _build_reference(self, scheme: str) -> Reference | str:
        entry = self.plan.catalog.reference(scheme)
        if not entry:
            return f"{scheme} has no variant named ref or clean to compare with"
        variant = self.plan.catalog.describe(entry)
        platform: Platform = EmulatedA72() if obstacle(variant, self._native) else self._native
        compiler = platform.compiler(platform.default_compiler)
        config = Config(compiler, "O2", arch_flags=platform.arch_flags)
        image = build(self.plan.workspace, variant, config, platform)
        return Reference(variant, Runner(platform, image, self.options.timeout))
