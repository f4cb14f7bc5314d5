"""Schedules a plan's cells: builds in parallel, then times each platform's cells together.

Workers return what they left out, and change nothing that is shared but the journal.
"""

import itertools
import logging
from dataclasses import replace

from kemrig.building.build import build
from kemrig.core import process
from kemrig.core.errors import TargetError
from kemrig.core.values import Config, Counter, Image
from kemrig.measuring import events
from kemrig.measuring.assembly import Built, measurement
from kemrig.measuring.journal import Journal
from kemrig.measuring.preparing import chosen_counter, prepared
from kemrig.measuring.request import Request
from kemrig.measuring.sampling import sample_interleaved
from kemrig.measuring.shortfall import Shortfall, costing_only
from kemrig.measuring.trips import agree_on_trips
from kemrig.plan import Cell, Plan
from kemrig.platforms.base import Platform
from kemrig.runner.protocol import RunnerFailed
from kemrig.runs.store import Run

log = logging.getLogger(__name__)


def measure(plan: Plan, request: Request, journal: Journal) -> tuple[Run, Shortfall]:
    return _Bench(plan, request, journal).run()


class _Bench:
    def __init__(self, plan: Plan, request: Request, journal: Journal) -> None:
        self.plan, self.request, self.journal = plan, request, journal

    def run(self) -> tuple[Run, Shortfall]:
        plan = self.plan
        shortfall = Shortfall(list(plan.errors), list(plan.failed), list(plan.skips))
        emulated: list[list[Built]] = []
        real: dict[Platform, list[Built]] = {}
        for built in self._build_all(shortfall):
            cell = built.cell
            if self.journal.reuse(**built.identity):
                continue
            if cell.platform.deterministic and not cell.platform.is_board:
                emulated.append([built])
            else:
                real.setdefault(cell.platform, []).append(built)

        # Emulation loads this machine, so it is over before anything real is timed.
        for part in self._in_parallel(emulated, workers=None):
            shortfall.extend(part)
        for part in self._in_parallel(list(real.values()), workers=len(real)):
            shortfall.extend(part)
        shortfall.errors += plan.wholly_dropped(shortfall.dropped)
        if any(earlier.platform in plan.unreached for earlier in self.journal.earlier):
            shortfall.interrupted = True
        return self._as_run(shortfall), shortfall

    def _in_parallel(self, batches: list[list[Built]], workers: int | None) -> list[Shortfall]:
        """In the order of the batches, whichever finishes first."""
        numbers = range(len(batches))
        done = dict(process.parallel(lambda n: self._on_platform(batches[n]), numbers, workers))
        return [done[number] for number in numbers]

    def _as_run(self, shortfall: Shortfall) -> Run:
        order = [
            (cell.platform.name, cell.variant.scheme, cell.variant.name, cell.toolchain)
            for cell in self.plan.cells
        ]
        measurements = sorted(
            self.journal.measurements,
            key=lambda m: order.index((m.platform, m.scheme, m.variant, m.compiler)),
        )
        return self.journal.run(
            complete=not shortfall.interrupted,
            measurements=measurements,
            failures=[error.cause for error in shortfall.errors],
            skips=[str(skip) for skip in shortfall.skips],
            gaps=shortfall.failed + [skip.gap for skip in shortfall.skips],
        )

    def _build_all(self, shortfall: Shortfall) -> list[Built]:
        """Those that could be built, in the plan's order."""
        images = []
        for platform, group in itertools.groupby(self.plan.cells, lambda cell: cell.platform):
            cells = list(group)
            try:
                with platform.building(self.request.timeout):
                    results = dict(process.parallel(self._build, cells))
            except TargetError as error:  # the machine stayed locked
                shortfall.lose_platform(cells, error)
                continue
            for cell in cells:
                if isinstance(result := results[cell], Built):
                    images.append(result)
                else:
                    shortfall.extend(result)
        return images

    def _build(self, cell: Cell) -> Built | Shortfall:
        def image(config: Config) -> Image:
            return build(cell.variant, config, cell.platform)

        shortfall = Shortfall()
        hashing = replace(cell.config, instrument="hashing")
        try:
            with costing_only(cell, shortfall):
                plain = image(cell.config)
                if self.request.hashing and not cell.variant.words("LIBRARY_KIND"):
                    return Built(cell, plain, image(hashing))
                return Built(cell, plain, None)  # a compiled library's hashes cannot be marked
        except TargetError as error:  # a board that builds for itself
            shortfall.lose_platform([cell], error)
        return shortfall

    def _on_platform(self, batch: list[Built]) -> Shortfall:
        platform, shortfall = batch[0].cell.platform, Shortfall()
        answers = (chosen_counter(built, self.request, shortfall) for built in batch)
        try:
            if counter := next(filter(None, answers), None):  # of the first runner that works
                sound = [built for built in batch if not shortfall.holds(built.cell)]
                for _, group in itertools.groupby(sound, lambda built: built.cell.variant.scheme):
                    with platform.exclusive(self.request.timeout):
                        self._measure_together(list(group), counter, shortfall)
        except TargetError as error:
            missing = [built.cell for built in batch if not self.journal.holds(**built.identity)]
            shortfall.lose_platform([cell for cell in missing if not shortfall.holds(cell)], error)
        return shortfall

    def _measure_together(self, group: list[Built], counter: Counter, shortfall: Shortfall) -> None:
        platform, policy = group[0].cell.platform, self.request.policy
        doing = "estimating" if counter.origin == "estimated" else "checking"
        ready = []
        for built in group:
            log.info("%s %s", doing, built.cell)
            with costing_only(built.cell, shortfall):
                sampler, memory = prepared(built, counter, self.request)
                if platform.deterministic:
                    left_out = sampler.sample_exactly(policy)
                    shortfall.skips += [built.cell.too_large(why) for why in left_out]
                ready.append((built, sampler, memory))

        seen = [platform.conditions()]
        samplers = [sampler for _, sampler, _ in ready]
        if self.request.speed and ready and not platform.deterministic:
            is_stored = self.journal.path is not None
            agree_on_trips(samplers, policy.iterations)
            seen = sample_interleaved(platform, samplers, policy, with_yardstick=is_stored)
        events.count(platform, samplers, self.request.events, policy)
        for built, sampler, memory in ready:
            if isinstance(sampler.failure, RunnerFailed):
                shortfall.fail(built.cell, sampler.failure)
            elif sampler.failure:  # the machine was disturbed throughout
                shortfall.lose_platform([built.cell], built.cell.blamed(sampler.failure))
            else:
                with costing_only(built.cell, shortfall):
                    self.journal.add(measurement(built, sampler, memory, seen, self.request.size))
