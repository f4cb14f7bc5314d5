"""Turns stored runs into rows: the newest figures of each build, its history, and its failures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from kemrig import primitives
from kemrig.reporting.rows import (
    BYTES,
    Figure,
    History,
    Identity,
    Kind,
    Point,
    Revision,
    Row,
    Setup,
    Stamp,
    first_line,
    in_reading_order,
)
from kemrig.runs.grouping import grouped
from kemrig.runs.same_inputs import on_shared_inputs
from kemrig.runs.statistics import summarise
from kemrig.runs.store import CallTree, Gap, Measurement, Run, Timing

_ASPECTS = ("timings", "events", "call_trees", "shares", *BYTES)  # the keys that hold figures


def _identity(m: Measurement) -> Identity:
    return Setup.of(m), m.scheme, m.variant, m.primitives == "own"


@dataclass(frozen=True)
class _Breakage:
    """A run's failure to measure a variant that it names. A lost board says nothing of the code."""

    gap: Gap
    started: datetime
    measured: frozenset[Identity]  # by that run

    def outdates(self, identity: Identity, finished: datetime) -> bool:
        setup, scheme, variant, _ = identity
        if self.started < finished or identity in self.measured:
            return False
        if not self.gap.covers(scheme, variant, setup.place.platform, setup.compiler):
            return False
        # A gap names no machine and no flags, but the run's other measurements may show them.
        beside = {
            (other.place.cpu, other.place.board, other.flags)
            for other, *_ in self.measured
            if (other.place.platform, other.compiler) == (setup.place.platform, setup.compiler)
        }
        return not beside or (setup.place.cpu, setup.place.board, setup.flags) in beside

    def __str__(self) -> str:
        reason = first_line(self.gap.reason)
        return f"the run of {self.started:%Y-%m-%d %H:%M} could not measure it: {reason}"


def _breakages(run: Run) -> list[_Breakage]:
    gaps = [gap for gap in run.gaps if gap.variant and gap.status != "skipped"]
    measured = frozenset(map(_identity, run.measurements))
    return [_Breakage(gap, run.started, measured) for gap in gaps]


def _average_alike(points: list[Point]) -> None:
    """Takes each mean over the inputs that all points have, or it would move with their number."""
    varying = [(point, t) for point in points for t in point.measurement.timings if t.by_input]
    for name, pairs in grouped(varying, lambda pair: pair[1].operation).items():
        shared = on_shared_inputs(*(timing for _, timing in pairs))
        for (point, _), timing in zip(pairs, shared, strict=True):
            point.medians[name] = summarise(timing).mean


class Collection:
    """Takes runs one at a time, and keeps only each row's newest figures and its history."""

    def __init__(self, runs: Iterable[Run], with_history: bool = False) -> None:
        self.history: History = {}
        self._newest: dict[Identity, dict[str, tuple[Stamp, Measurement]]] = {}
        self._breakages: list[_Breakage] = []
        for run in runs:
            self._breakages += _breakages(run)
            revision = Revision.of(run)
            for m in run.measurements:
                identity, stamp = _identity(m), Stamp.of(m, run)
                self._keep(identity, stamp, m)
                if with_history and m.timings:
                    self._remember(identity, revision, stamp, m)
        for points in self.history.values():
            _average_alike(list(points.values()))

    def _keep(self, identity: Identity, stamp: Stamp, m: Measurement) -> None:
        """Aspect by aspect, so that a run with --nostack does not hide an earlier one's stack."""
        held = self._newest.setdefault(identity, {})
        for aspect in _ASPECTS:
            newer = aspect not in held or held[aspect][0].finished <= stamp.finished
            if newer and getattr(m, aspect):
                held[aspect] = stamp, m
        # The figures of memory are taken together, so those of two runs are never set side by side.
        for aspect in ("stack_without_wipe", "heap"):
            if aspect in held and "stack" in held and held[aspect][1] is not held["stack"][1]:
                del held[aspect]
        # Nor are the events or calls of one build set beside the times of another.
        for aspect in ("events", "call_trees"):
            if len({held[a][1].build_id for a in (aspect, "timings") if a in held}) > 1:
                del held[aspect]

    def _remember(self, identity: Identity, at: Revision, stamp: Stamp, m: Measurement) -> None:
        points = self.history.setdefault(identity, {})
        if at not in points or points[at].stamp.finished <= stamp.finished:
            timed = [t for t in m.timings if t.kind == "operation"]
            medians = {t.operation: summarise(t).typical for t in timed}
            points[at] = Point(stamp, medians, m.model_copy(update={"timings": timed}))

    def failures(self) -> list[Gap]:
        """The builds that gave no figure when they were last tried."""
        measured: dict[tuple[str | None, ...], datetime] = {}
        for (setup, scheme, variant, _), held in self._newest.items():
            build: tuple[str | None, ...] = scheme, variant, setup.place.platform, setup.compiler
            for stamp, _ in held.values():
                measured[build] = max(stamp.finished, measured.get(build, stamp.finished))
        found = {}
        for breakage in sorted(self._breakages, key=lambda breakage: breakage.started):
            gap = breakage.gap
            build = gap.scheme, gap.variant, gap.platform, gap.compiler
            if gap.compiler and (build not in measured or measured[build] < breakage.started):
                found[build] = gap
        return [found[build] for build in sorted(found, key=str)]

    def rows(self) -> list[Row]:
        rows = []
        for identity, held in self._newest.items():
            if not held:
                continue
            row = Row(*identity[:3])
            for aspect, (stamp, m) in sorted(held.items(), key=lambda item: item[1][0].finished):
                row.level, row.drop_in = m.level, m.drop_in
                row.portable, row.primitives = m.portable, m.primitives
                row.notes = m.notes
                row.primitive = primitives.with_buffers(m.sizes)
                for kind, name, figure in _figures(m, aspect):
                    row.figures.setdefault(kind, {})[name] = replace(figure, stamp=stamp)
            finished = max(stamp.finished for stamp, _ in held.values())
            if later := [b for b in self._breakages if b.outdates(identity, finished)]:
                row.stale = str(max(later, key=lambda breakage: breakage.started))
            rows.append(row)
        return in_reading_order(rows)


def _figures(m: Measurement, aspect: str) -> list[tuple[Kind, str, Figure]]:
    if aspect == "timings":
        return [
            ("multiplier" if t.operation == m.headline_kernel else t.kind, t.operation, _timed(t))
            for t in m.timings
        ]
    if aspect == "events":
        return [
            (
                "event",
                f"{count.operation}/{count.event}",
                replace(_timed(count), origin=count.origin),
            )
            for count in m.events
        ]
    if aspect == "call_trees":
        return [("call", path, figure) for tree in m.call_trees for path, figure in calls(tree)]
    if aspect == "shares":
        return [
            ("share", f"{operation}/{helper}", Figure(share))
            for operation, shares in m.shares.items()
            for helper, share in shares.items()
        ]
    return [(BYTES[aspect], name, Figure(size)) for name, size in getattr(m, aspect).items()]


def calls(tree: CallTree, callers: str = "") -> Iterator[tuple[str, Figure]]:
    """Each function by its path, and each before those that it calls."""
    path = callers + tree.name
    yield path, Figure(tree.total / tree.calls, calls=tree.calls)
    for child in tree.children:
        yield from calls(child, f"{path}/")


def _timed(timing: Timing) -> Figure:
    summary = summarise(timing)
    return Figure(
        summary.typical, None, summary, timing.calls, timing.multiply_floor, timing.instructions
    )
