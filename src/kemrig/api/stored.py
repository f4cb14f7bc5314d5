"""load and report: what is done with stored runs."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kemrig.api import frames
from kemrig.api.calls import Paths, StrPath, as_path, as_paths, as_workspace, public_call
from kemrig.api.formats import FORMATS, PLOT_FORMATS
from kemrig.core.errors import UsageError, unknown_name
from kemrig.reporting import (
    contents,
    latex,
    matrix,
    outputs,
    page,
    pqm4,
    shards,
    text,
    tidy,
)
from kemrig.reporting.cited import read as read_cited
from kemrig.reporting.rows import Collection, History, Row, in_reading_order
from kemrig.runs import store
from kemrig.runs.joining import Joined

if TYPE_CHECKING:
    from pandas import DataFrame

    from kemrig.reporting.plots import Plot

log = logging.getLogger(__name__)

_drawing = threading.Lock()  # matplotlib's style is global


def load(*runs: Paths, workspace: StrPath | None = None) -> "DataFrame":
    """A row for each figure of these stored runs; of all in results/ if none is named."""
    with public_call():
        return frames.figures((store.load(path), path) for path in _paths(runs, workspace))


def _paths(runs: Sequence[Paths], workspace: StrPath | None, required: bool = True) -> list[Path]:
    """An empty list, as from a pattern that matches nothing, does not stand for results/."""
    if runs:
        paths = [path for given in runs for path in as_paths(given)]
        cause = "the list of runs is empty"
    else:
        paths = store.stored_runs(as_workspace(workspace).results)
        cause = "there is no run in results/"
    if required and not paths:
        raise UsageError(cause, "make one with `kemrig bench`, or name one")
    return paths


def report(
    *runs: Paths,
    format: str = "md",
    output: StrPath | None = None,
    cited: Paths = (),
    plots: StrPath | None = None,
    workspace: StrPath | None = None,
) -> str:
    """The text of `kemrig report`, which is also written to `output` if that is given.
    `plots` names a directory to write the plots in."""
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    with public_call():
        cited_files = as_paths(cited)
        paths = _paths(runs, workspace, required=not cited_files)
        if cited_files and format.startswith("pqm4"):
            raise UsageError(
                "pqm4's layouts cannot mark a cited row", "drop --cited, or use md or csv"
            )
        inputs = [*paths, *cited_files]
        if output:
            outputs.check(as_path(output), inputs)
        plot_formats: Sequence[str] = ["svg"] if format == "html" else []
        if plots:
            outputs.check_directory(as_path(plots))
            plot_formats = PLOT_FORMATS

        quoted = read_cited(cited_files)
        joined = Joined(map(store.load, paths))
        collection = Collection(joined, with_history=bool(plot_formats) or format in ("md", "tex"))
        lacking = joined.lacking()
        for sentence in shards.sentences(lacking):
            log.warning("%s %s", sentence, shards.ADVICE)
        if not (rows := in_reading_order([*collection.rows(), *quoted])):
            raise UsageError("these runs hold no figures", "make one with `kemrig bench`")

        drawings = _drawn(rows, collection.history, plot_formats)
        if plots:
            _write_plots(drawings, as_path(plots), inputs)
        rendered = _rendered(format, rows, collection, lacking, drawings)
        if output:
            outputs.write(as_path(output), f"{rendered}\n".encode(errors="replace"), inputs)
    return rendered


def _drawn(rows: Sequence[Row], history: History, formats: Sequence[str]) -> "Sequence[Plot]":
    if not formats:
        return []
    from kemrig.reporting.plots import drawn  # slow to import

    with _drawing:
        return drawn(rows, history, formats)


def _rendered(
    form: str,
    rows: Sequence[Row],
    collection: Collection,
    lacking: shards.Lacking,
    plots: "Sequence[Plot]",
) -> str:
    failures = collection.failures()
    if form == "csv":
        return tidy.csv(rows, matrix.failed_cells(rows, failures))
    if form.startswith("pqm4"):
        remarks = [*shards.sentences(lacking), *matrix.sentences(rows, failures)]
        layout = pqm4.as_csv if form == "pqm4-csv" else pqm4.as_markdown
        return layout(rows, remarks)
    sections = contents.sections(rows, failures, collection.history, lacking)
    if form == "html":
        return page.html(sections, plots)
    return latex.document(sections) if form == "tex" else text.markdown(sections)


def _write_plots(plots: "Sequence[Plot]", directory: Path, inputs: Sequence[Path]) -> None:
    files = {directory / f"{p.name}.{form}": data for p in plots for form, data in p.files.items()}
    for path in files:
        outputs.check(path, inputs)
    for path, content in files.items():
        outputs.write(path, content, inputs)
    log.warning("wrote %d plots to %s", len(plots), directory)  # a line that lasts
