"""Compares two Git revisions: unpacks, builds and measures both, and finds the causes."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from kemrig.core.checkouts import Repository
from kemrig.core.errors import KemrigError, distinct
from kemrig.core.workspace import Workspace
from kemrig.measuring.journal import Journal
from kemrig.measuring.pairs import Half, Pair, built_pairs, measure_pairs
from kemrig.measuring.profile import diff_tables
from kemrig.measuring.profile.causes import explain
from kemrig.measuring.request import Request
from kemrig.measuring.shortfall import Shortfall
from kemrig.plan import Plan, Selection, revisions
from kemrig.plan.planning import planned_for
from kemrig.reporting.changes import Explanations
from kemrig.reporting.text import escaped
from kemrig.runs.compare import Comparison, compare
from kemrig.runs.store import Run, Source

if TYPE_CHECKING:
    from kemrig.api.comparing import Question

_EXPLAINING_SECONDS = 3  # the most for each variant: the verdict no longer depends on it


def compare_revisions(
    question: "Question",
    repository: Repository,
    here: Workspace,
    selection: Selection,
    request: Request,
) -> tuple[Comparison, Explanations]:
    old = revisions.revision(question.old, repository, here, selection)
    if question.new is None:
        new = revisions.working_tree(here, selection)
    else:
        new = revisions.revision(question.new, repository, here, selection)
    entries = revisions.compared_entries([old, new], selection)
    threshold = question.fraction
    request = replace(request, every_kernel=True, stack=True)

    with planned_for(
        new.workspace, selection, entries, timing=True, timeout=request.timeout
    ) as plan:
        pairs = built_pairs(plan, old.workspace, request.timeout)
        measure_pairs(pairs, request, threshold)
        before = _run_of(old, plan, [pair.old for pair in pairs if pair.old])
        after = _run_of(new, plan, [pair.new for pair in pairs if pair.new])
        found = compare(before, after, threshold, question.allow_vanished, is_paired=True)
        found = replace(found, notes=_notes(pairs, plan))
        return found, _explanations(found, pairs, request) if question.causes else {}


def _run_of(side: revisions.Side, plan: Plan, halves: list[Half]) -> Run:
    shortfall = Shortfall()
    for half in halves:
        shortfall.extend(half.shortfall)
    unreadable = _unreadable(plan)
    shortfall.errors += [error for workspace, error in unreadable if workspace is side.workspace]
    shortfall.errors += [e for e in plan.errors if all(e.cause != u.cause for _, u in unreadable)]
    return Journal(Source(**asdict(side.state))).run(
        complete=True,
        measurements=[half.measurement for half in halves if half.measurement],
        failures=[str(error) for error in distinct(shortfall.errors)],
        gaps=shortfall.failed + [skip.gap for skip in shortfall.skips],
    )


def _unreadable(plan: Plan) -> list[tuple[Workspace, KemrigError]]:
    """The plan does not say in which checkout Make could not read a variant, so this asks again."""
    names = {f"{gap.scheme}/{gap.variant}" for gap in plan.failed if gap.variant}
    found = []
    for workspace, catalog in plan.catalogs.items():
        for entry in (entry for entry in catalog.entries if str(entry) in names):
            try:
                catalog.describe(entry)
            except KemrigError as error:
                found.append((workspace, error))
    return found


def _notes(pairs: list[Pair], plan: Plan) -> list[str]:
    notes = [f"Skipped {skip}." for skip in plan.skips]
    if identical := [str(pair.halves[0].cell) for pair in pairs if pair.identical]:
        notes.append(f"The binaries are identical, and need no timing: {'; '.join(identical)}.")
    return list(dict.fromkeys(notes))


def _explanations(found: Comparison, pairs: list[Pair], request: Request) -> Explanations:
    budget = min(_EXPLAINING_SECONDS, request.policy.budget)
    request = replace(request, policy=replace(request.policy, budget=budget))
    regressed = [c for c in found.changes if c.timed and c.verdict == "regression"]
    explanations: dict[tuple[str, ...], str] = {}
    for pair in pairs:
        if not (pair.old and pair.new):
            continue
        rows = [change for change in regressed if change.new == pair.new.measurement]
        if not rows:
            continue
        try:
            differences = explain(pair.old.cell, pair.new.cell, [row.name for row in rows], request)
            texts = {each.operation: diff_tables.markdown(each) for each in differences}
        except KemrigError as error:
            texts = {rows[0].name: escaped(f"The cause was not found: {error.cause}")}
        explanations |= {row.key: texts[row.name] for row in rows if row.name in texts}
    return explanations
