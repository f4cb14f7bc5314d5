"""load, report and paper: what is done with stored runs."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kemrig.api import frames
from kemrig.api.calls import (
    Names,
    Paths,
    StrPath,
    as_names,
    as_path,
    as_paths,
    as_workspace,
    public_call,
)
from kemrig.api.formats import FORMATS, PLOT_FORMATS
from kemrig.core.errors import UsageError, located, require_known
from kemrig.reporting import contents, layout, matrix, outputs, page, pqm4, shards, text, tidy
from kemrig.reporting.choosing import Choice, narrowed
from kemrig.reporting.cited import read as read_cited
from kemrig.reporting.collection import Collection
from kemrig.reporting.latex import document as latex
from kemrig.reporting.layout import Layout
from kemrig.reporting.rows import History, Row, in_reading_order
from kemrig.reporting.table import Section
from kemrig.runs import store
from kemrig.runs.joining import Joined
from kemrig.runs.store import Gap

if TYPE_CHECKING:
    from pandas import DataFrame

    from kemrig.reporting.plots.standard import Plot

log = logging.getLogger(__name__)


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
    tables: Names = (),
    schemes: Names = (),
    variants: Names = (),
    operations: Names = (),
    platforms: Names = (),
    baseline: str = "",
    floors: bool = False,
    spread: bool = False,
    fragment: bool = False,
    document_class: str = "llncs",
    workspace: StrPath | None = None,
) -> str:
    """The text of `kemrig report`, which is also written to `output` if that is given.
    `plots` names a directory to write the plots in."""
    require_known("format", [format], FORMATS)
    with public_call():
        choice = Choice(
            as_names(tables),
            as_names(schemes),
            as_names(variants),
            as_names(operations),
            as_names(platforms),
            baseline,
            floors,
            spread,
        )
        measures, cited_files = layout.of_class(document_class), as_paths(cited)
        paths = _paths(runs, workspace, required=not cited_files)
        if cited_files and format.startswith("pqm4"):
            raise UsageError(
                "pqm4's layouts cannot mark a cited row", "drop --cited, or use md or csv"
            )
        inputs = [*paths, *cited_files]
        if output:
            outputs.check(as_path(output), inputs)
        if plots:
            outputs.check_directory(as_path(plots))
        embeds_plots = format == "html" and not (fragment or choice.tables)
        is_tabular = format in ("md", "tex", "html")

        shows_history = is_tabular and "history" in (choice.tables or contents.TABLES)
        every, collection, lacking = _read(paths, cited_files, shows_history or bool(plots))
        rows = narrowed(every, choice)
        failures = [gap for gap in collection.failures() if choice.covers(gap)]
        forms = PLOT_FORMATS if plots else ["svg"] if embeds_plots else []
        drawings = _drawn(rows, collection.history, forms, measures)
        if not is_tabular:
            rendered = _flat(format, contents.figures_of(choice.tables, rows), failures, lacking)
        else:
            sections = contents.sections(rows, failures, collection.history, lacking, choice)
            if format == "html" and not fragment:
                rendered = page.html(sections, drawings if embeds_plots else [], rows, choice)
            else:
                rendered = _tabular(format, sections, fragment, measures)
        if plots:
            _write_plots(drawings, as_path(plots), inputs)
        if output:
            outputs.write(as_path(output), f"{rendered}\n".encode(errors="replace"), inputs)
    return rendered


def paper(
    spec: StrPath,
    *runs: Paths,
    output: StrPath,
    format: str = "tex",
    cited: Paths = (),
    document_class: str | None = None,
    workspace: StrPath | None = None,
) -> list[Path]:
    """Writes the tables, figures and macros of a spec file in the directory `output`, as
    `kemrig report --spec` does, and returns their paths."""
    from kemrig.reporting.spec import files, reading

    with public_call():
        path, directory = as_path(spec), as_path(output)
        described = reading.read(path)
        outputs.check_directory(directory)
        cited_files = [*reading.paths(described.cited, path), *as_paths(cited)]
        if described.runs and not runs:
            runs = (reading.paths(described.runs, path),)
        paths = _paths(runs, workspace, required=not cited_files)
        rows, collection, _ = _read(paths, cited_files, with_history=bool(described.figures))
        measures = described.layout(document_class)
        with located(path):
            made = files.made(described, rows, collection.history, measures, format)
        return files.write(made, directory, [path, *paths, *cited_files])


def _read(
    paths: Sequence[Path], cited_files: Sequence[Path], with_history: bool
) -> tuple[list[Row], Collection, shards.Lacking]:
    quoted = read_cited(cited_files)
    joined = Joined(map(store.load, paths))
    collection = Collection(joined, with_history)
    lacking = joined.lacking()
    for sentence in shards.sentences(lacking):
        log.warning("%s %s", sentence, shards.ADVICE)
    if not (rows := in_reading_order([*collection.rows(), *quoted])):
        raise UsageError("these runs hold no figures", "make one with `kemrig bench`")
    return rows, collection, lacking


def _drawn(
    rows: Sequence[Row], history: History, formats: Sequence[str], measures: Layout
) -> "Sequence[Plot]":
    if not formats:
        return []
    from kemrig.reporting.plots.standard import drawn  # slow to import

    return drawn(rows, history, formats, measures)


def _flat(form: str, rows: Sequence[Row], failures: Sequence[Gap], lacking: shards.Lacking) -> str:
    """In a format whose layout is fixed."""
    if form == "csv":
        return tidy.csv(rows, matrix.failed_cells(rows, failures))
    remarks = [*shards.sentences(lacking), *matrix.sentences(rows, failures)]
    return pqm4.as_csv(rows, remarks) if form == "pqm4-csv" else pqm4.as_markdown(rows, remarks)


def _tabular(form: str, sections: Sequence[Section], fragment: bool, measures: Layout) -> str:
    if form == "tex":
        return (latex.fragment if fragment else latex.document)(sections, measures)
    if form == "html":
        return page.fragment(sections)
    return text.markdown_fragment(sections) if fragment else text.markdown(sections)


def _write_plots(plots: "Sequence[Plot]", directory: Path, inputs: Sequence[Path]) -> None:
    files = {directory / f"{p.name}.{form}": data for p in plots for form, data in p.files.items()}
    for path in files:
        outputs.check(path, inputs)
    for path, content in files.items():
        outputs.write(path, content, inputs)
    log.warning("wrote %d plots to %s", len(plots), directory)  # a line that lasts
