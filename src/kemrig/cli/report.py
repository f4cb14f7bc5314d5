"""kemrig report and kemrig calibrate."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kemrig
from kemrig.api.formats import FORMATS, PLOT_FORMATS
from kemrig.cli import console
from kemrig.core.errors import unknown_name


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
    text = kemrig.report(
        *runs or [], format=form, output=output, cited=cited_files or [], plots=plots_directory
    )
    if not output:
        console.result(text)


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
