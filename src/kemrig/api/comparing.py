"""compare: two stored runs, or two Git revisions."""

import math
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Unpack

from kemrig.api import frames
from kemrig.api.calls import Names, StrPath, as_path, public_call
from kemrig.api.selecting import Select, selected
from kemrig.api.timing import timing_request
from kemrig.core.checkouts import Repository
from kemrig.core.errors import UsageError
from kemrig.core.workspace import Workspace
from kemrig.measuring.request import Request
from kemrig.plan import Selection
from kemrig.reporting import changes
from kemrig.runs import compare as comparing
from kemrig.runs import store
from kemrig.runs.judging import Change

if TYPE_CHECKING:
    from pandas import DataFrame

CHANGE_COLUMNS = (
    *("scheme", "variant", "platform", "compiler", "flags", "operation", "unit", "origin"),
    *("before", "after", "ratio", "low", "high", "verdict"),
)
PASS_OVER = 125  # the exit status on which `git bisect run` skips a commit


@dataclass(frozen=True)
class Compared:
    """The verdict on two runs or revisions."""

    outcome: str  # "pass", "regression", "failure" or "no verdict"
    exit_status: int  # as of `kemrig compare`, outside a bisection
    failures: list[str]  # of the new side
    doubts: list[str]  # what keeps it from passing
    markdown: str = field(repr=False)
    _changes: list[Change] = field(repr=False)

    @property
    def changes(self) -> "DataFrame":
        """A row for each figure of either side."""
        return frames.frame(map(_record, self._changes), CHANGE_COLUMNS)

    @property
    def bisection_status(self) -> int:
        """Only what got worse is a bad commit. What cannot be judged is neither bad nor good."""
        if self.outcome == "pass":
            return 0
        worse = any(change.verdict in ("regression", "too large") for change in self._changes)
        return 1 if worse else PASS_OVER

    def __bool__(self) -> bool:
        return self.outcome == "pass"


def _record(change: Change) -> frames.Record:
    m = change.subject
    low, high = change.interval or (change.ratio, change.ratio)
    return {
        "scheme": m.scheme,
        "variant": m.variant,
        "platform": m.platform,
        "compiler": m.compiler.name,
        "flags": m.compiler.flags,
        "operation": change.name,
        "unit": m.unit if change.timed else "bytes",
        "origin": m.origin if change.timed else "counted",
        "before": change.before,
        "after": change.after,
        "ratio": change.ratio,
        "low": low,
        "high": high,
        "verdict": change.verdict,
    }


@dataclass(frozen=True)
class Question:
    """What to compare, and how strictly."""

    old: str
    new: str | None  # None is the working tree
    threshold: float | None = None  # in per cent; None leaves it to each primitive
    allow_vanished: bool = False
    causes: bool = True

    def __post_init__(self) -> None:
        if not 0 <= (self.threshold or 0) < math.inf:
            cause = f"--threshold {self.threshold} is not a percentage"
            raise UsageError(cause, "write one such as 3")

    @property
    def fraction(self) -> float | None:
        return None if self.threshold is None else self.threshold / 100


def compare(
    old: StrPath,
    new: StrPath | None = None,
    *,
    schemes: Names = (),
    threshold: float | None = None,
    allow_vanished: bool = False,
    causes: bool = True,
    counter: str = "auto",
    budget: float = 20,
    timeout: float | None = None,
    **select: Unpack[Select],
) -> Compared:
    """Compare two stored runs or two Git revisions, as `kemrig compare` does. Without `new`, it is
    the working tree. `threshold` is in per cent: by default 3, or 2 for signatures. A regression
    is a result, not an error; the result is true only for a pass."""
    question = Question(
        str(old), None if new is None else str(new), threshold, allow_vanished, causes
    )
    with public_call():
        request = timing_request(counter, budget, timeout)
        workspace, selection = selected(schemes, select)
        repository = repository_for(question, workspace)
        return run_compare(question, repository, workspace, selection, request)


def repository_for(question: Question, workspace: Workspace) -> Repository | None:
    """The one whose revisions the question names; None if it names stored runs."""
    names = [name for name in (question.old, question.new) if name is not None]
    if len(names) == 2 and all(as_path(name).is_file() for name in names):
        return None
    repository = Repository.around(workspace.root)
    others = [name for name in names if not (repository and repository.find(name))]
    files = [name for name in others if as_path(name).exists() or name.endswith(".json")]
    if files and len(others) == 2:
        return None  # whichever is amiss, loading it will say so
    if files:
        raise UsageError(
            f"cannot compare the file {files[0]} with a revision or the working tree",
            "name two stored runs, or only revisions",
        )
    if not repository:
        raise UsageError(
            f"'{question.old}' is no stored run, and {workspace.root} is in no Git repository",
            "name two files that `kemrig bench` wrote, or run it in your repository",
        )
    return repository


def run_compare(
    question: Question,
    repository: Repository | None,
    workspace: Workspace,
    selection: Selection,
    request: Request,
) -> Compared:
    explanations: changes.Explanations = {}
    if repository:
        from kemrig.api.revisions import compare_revisions

        found, explanations = compare_revisions(question, repository, workspace, selection, request)
    elif any(asdict(selection).values()):
        raise UsageError(
            "stored runs are compared whole, and nothing is built",
            "drop the options that select, or give them to `kemrig bench`",
        )
    else:
        assert question.new is not None
        before, after = store.load(as_path(question.old)), store.load(as_path(question.new))
        found = comparing.compare(before, after, question.fraction, question.allow_vanished)
    markdown = changes.markdown(found, explanations)
    return Compared(
        found.outcome, found.exit_status, found.failures, found.doubts, markdown, found.changes
    )
