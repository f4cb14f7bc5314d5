"""Adds each build's call trees to a run, for `bench --calls`."""

from collections.abc import Sequence

from kemrig.core.errors import KemrigError
from kemrig.measuring.profile import take
from kemrig.measuring.profile.tree import REMAINDER, Call
from kemrig.measuring.request import Request
from kemrig.measuring.shortfall import Shortfall
from kemrig.plan import Cell
from kemrig.runs.store import CallTree, Run

SMALLEST = 0.0005  # of its operation; a smaller call is stored only as part of its caller


def with_call_trees(run: Run, cells: Sequence[Cell], request: Request, shortfall: Shortfall) -> Run:
    """A build that cannot be profiled keeps its other figures, and adds to the errors."""
    builds = {(c.variant.scheme, c.variant.name, c.platform.name, c.toolchain): c for c in cells}
    measurements = []
    for m in run.measurements:
        cell = builds[m.scheme, m.variant, m.platform, m.compiler]
        trees = []
        try:
            roots = take(cell, (), request).trees
            trees = [_stored(root.pruned(SMALLEST * root.total)) for root in roots]
        except KemrigError as error:
            cause = f"no call tree of {cell}: {error.cause}"
            shortfall.errors.append(KemrigError(cause, error.hint))
        measurements.append(m.model_copy(update={"call_trees": trees}))
    failures = [error.cause for error in shortfall.errors]
    return run.model_copy(update={"measurements": measurements, "failures": failures})


def _stored(call: Call) -> CallTree:
    children = [_stored(child) for child in call.children if child.name != REMAINDER]
    return CallTree(name=call.name, calls=call.calls or 1, total=call.total, children=children)
