"""kemrig report, kemrig compare and kemrig calibrate."""

import gc
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from kemrig.cli import console
from kemrig.core.errors import UsageError, unknown_name

if TYPE_CHECKING:
    from kemrig.reporting.plots import Plot
    from kemrig.reporting.rows import Row

FORMATS = ("md", "csv", "tex", "html", "pqm4-md", "pqm4-csv")
PLOT_FORMATS = ("svg", "pdf", "png")


def report(
    runs: Annotated[list[Path] | None, Argument(metavar="[RUN]...", show_default=False)] = None,
    form: Annotated[str, Option("--format", metavar="F", help=", ".join(FORMATS) + ".")] = "md",
    output: Annotated[
        Path | None, Option(metavar="PATH", help="Write here, not to standard output.")
    ] = None,
    cited_files: Annotated[
        list[Path] | None, Option("--cited", metavar="FILE", help="A CSV of published figures.")
    ] = None,
    plots_directory: Annotated[
        Path | None, Option("--plots", metavar="DIR", help="Write the plots as SVG, PDF and PNG.")
    ] = None,
) -> None:
    """Make tables and plots from stored runs; all of results/ unless you name some."""
    from kemrig.core.workspace import Workspace
    from kemrig.reporting import cited, outputs
    from kemrig.reporting.rows import Collection, in_reading_order
    from kemrig.runs import store

    if form not in FORMATS:
        raise unknown_name("format", form, FORMATS)
    paths, cited_files = runs or store.stored_runs(Workspace().results), cited_files or []
    if not paths and not cited_files:
        raise UsageError("there is no run in results/", "make one with `kemrig bench`, or name one")
    if cited_files and form.startswith("pqm4"):
        raise UsageError("pqm4's layouts cannot mark a cited row", "drop --cited, or use md or csv")
    inputs = [*paths, *cited_files]
    if output:
        outputs.check(output, inputs)
    if plots_directory:
        outputs.check_directory(plots_directory)

    plot_formats = PLOT_FORMATS if plots_directory else ("svg",) * (form == "html")
    gc.set_threshold(100_000)  # runs are many small lists without cycles: this halves the time
    quoted = cited.read(cited_files)
    collection = Collection(map(store.load, paths), with_history=bool(plot_formats))
    if not (rows := in_reading_order([*collection.rows(), *quoted])):
        raise UsageError("these runs hold no figures", "make one with `kemrig bench`")
    plots = []
    if plot_formats:
        from kemrig.reporting.plots import drawn

        plots = drawn(rows, collection.history, plot_formats)
    if plots_directory:
        _write_plots(plots, plots_directory, inputs)
    if output:
        outputs.write(output, f"{_rendered(form, rows, plots)}\n".encode(errors="replace"), inputs)
    else:
        console.result(_rendered(form, rows, plots))


def _rendered(form: str, rows: "Sequence[Row]", plots: "Sequence[Plot]") -> str:
    from kemrig.reporting import contents, latex, page, pqm4, text, tidy

    plain = {"csv": tidy.csv, "pqm4-md": pqm4.as_markdown, "pqm4-csv": pqm4.as_csv}
    if form in plain:
        return plain[form](rows)
    sections = contents.sections(rows)
    if form == "html":
        return page.html(sections, plots)
    return latex.document(sections) if form == "tex" else text.markdown(sections)


def _write_plots(plots: "Sequence[Plot]", directory: Path, inputs: Sequence[Path]) -> None:
    from kemrig.reporting import outputs

    files = {directory / f"{p.name}.{form}": data for p in plots for form, data in p.files.items()}
    for path in files:
        outputs.check(path, inputs)
    for path, content in files.items():
        outputs.write(path, content, inputs)
    console.say(f"wrote {len(plots)} plots to {directory}")


def compare(
    old: Annotated[Path, Argument(metavar="OLD_RUN", show_default=False)],
    new: Annotated[Path, Argument(metavar="NEW_RUN", show_default=False)],
    threshold: Annotated[
        float, Option(min=0, metavar="PERCENT", help="The growth that counts as a regression.")
    ] = 3,
    allow_vanished: Annotated[
        bool, Option("--allow-vanished", help="Pass though rows were dropped on purpose.")
    ] = False,
) -> None:
    """Compare two runs in Markdown; exit 1 on a regression or failure, 2 with no verdict."""
    from kemrig.reporting.changes import markdown
    from kemrig.runs import compare as comparing
    from kemrig.runs import store

    if not math.isfinite(threshold):
        raise UsageError(f"--threshold {threshold} is not a percentage", "write one such as 3")
    found = comparing.compare(store.load(old), store.load(new), threshold / 100, allow_vanished)
    console.result(markdown(found))
    if found.outcome == "no verdict":
        console.complain(UsageError("no verdict", "\n  ".join(found.doubts)))
    raise Exit(found.exit_status)


def calibrate(
    measured: Annotated[Path, Argument(metavar="MEASURED_RUN", show_default=False)],
    estimated: Annotated[Path, Argument(metavar="ESTIMATED_RUN", show_default=False)],
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Write a plot too: .svg, .pdf or .png.")
    ] = None,
) -> None:
    """Print the estimator's errors against a board's run of the same code, in Markdown."""
    from kemrig.reporting import calibration as rendering
    from kemrig.reporting import outputs
    from kemrig.runs import calibration, store

    form = plot.suffix[1:].lower() if plot else ""
    if plot:
        if form not in PLOT_FORMATS:
            raise unknown_name("plot format", form, PLOT_FORMATS)
        outputs.check(plot, [measured, estimated])
    found = calibration.of_runs(store.load(measured), store.load(estimated))
    if plot:
        outputs.write(plot, rendering.plot(found, form), [measured, estimated])
    console.result(rendering.markdown(found))
