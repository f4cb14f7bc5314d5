"""kemrig report and kemrig calibrate."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import kemrig
from kemrig.api.formats import FORMATS, PLOT_FORMATS
from kemrig.cli import console
from kemrig.core.errors import UsageError, require_known


def report(
    runs: Annotated[
        list[Path] | None,
        Argument(metavar="RUN", show_default=False, help="Stored runs; by default results/*.json."),
    ] = None,
    form: Annotated[
        str | None,
        Option(
            "--format",
            metavar="F",
            help=f"One of {', '.join(FORMATS)}. The default is md, or tex with --spec.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="PATH", help="Write here, not to standard output.")
    ] = None,
    cited_files: Annotated[
        list[Path] | None,
        Option(
            "--cited", metavar="FILE", help="Add the published figures in this CSV. Repeatable."
        ),
    ] = None,
    plots_directory: Annotated[
        Path | None, Option("--plots", metavar="DIR", help="Write the plots as SVG, PDF and PNG.")
    ] = None,
    spec: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write the tables, figures and macros that this TOML file describes, "
            "in the directory --output.",
        ),
    ] = None,
    document_class: Annotated[
        str | None,
        Option(
            "--class", metavar="C", help="The LaTeX class to fit: llncs (the default) or IEEEtran."
        ),
    ] = None,
    tables: Annotated[
        list[str] | None,
        Option(
            "--table",
            metavar="NAME",
            help="Only this table, such as operations or stack. Repeatable.",
        ),
    ] = None,
    schemes: Annotated[
        list[str] | None, Option("--scheme", metavar="S", help="Only this scheme. Repeatable.")
    ] = None,
    variants: Annotated[
        list[str] | None, Option("--variant", metavar="V", help="Only this variant. Repeatable.")
    ] = None,
    operations: Annotated[
        list[str] | None,
        Option("--operation", metavar="O", help="Only this operation or kernel. Repeatable."),
    ] = None,
    platforms: Annotated[
        list[str] | None,
        Option("-p", "--platform", metavar="P", help="Only this platform. Repeatable."),
    ] = None,
    baseline: Annotated[
        str | None, Option("--baseline", metavar="V", help="Give speed-ups over this variant.")
    ] = None,
    floors: Annotated[
        bool, Option("--floors", help="Show the estimated cycles that the multiplier pipe is busy.")
    ] = False,
    spread: Annotated[bool, Option("--spread", help="Show a spread even if it is zero.")] = False,
    fragment: Annotated[
        bool, Option("--fragment", help="Write the tables alone, with no preamble.")
    ] = False,
) -> None:
    """Make tables and plots from stored runs."""
    chosen: dict[str, Any] = {
        **{"tables": tables, "schemes": schemes, "variants": variants, "operations": operations},
        **{"platforms": platforms, "baseline": baseline, "floors": floors, "spread": spread},
        **{"plots": plots_directory},
    }
    chosen = {name: value for name, value in chosen.items() if value}
    shared: dict[str, Any] = {
        "format": form,
        "cited": cited_files,
        "document_class": document_class,
    }
    shared = {name: value for name, value in shared.items() if value is not None}
    if not spec:
        text = kemrig.report(*runs or [], output=output, fragment=fragment, **chosen, **shared)
        if not output:
            console.result(text)
    elif chosen:
        raise UsageError(
            f"a spec chooses its own {next(iter(chosen))}",
            "drop that option, and say it in the spec",
        )
    elif not output:
        raise UsageError("a spec makes several files", "name their directory with --output")
    else:
        written = kemrig.paper(spec, *runs or [], output=output, **shared)
        console.result("\n".join(map(str, written)))


def calibrate(
    measured: Annotated[Path, Argument(metavar="MEASURED_RUN", help="A run from a board.")],
    estimated: Annotated[
        Path,
        Argument(metavar="ESTIMATED_RUN", help="A run of the same builds on an emu-* platform."),
    ],
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Write a plot too: .svg, .pdf or .png.")
    ] = None,
) -> None:
    """Print the estimator's errors against a board's run."""
    from kemrig.reporting import calibration as rendering
    from kemrig.reporting import outputs
    from kemrig.runs import calibration, store

    form = plot.suffix[1:].lower() if plot else ""
    if plot:
        require_known("plot format", [form], PLOT_FORMATS)
        outputs.check(plot, [measured, estimated])
    found = calibration.of_runs(store.load(measured), store.load(estimated))
    if plot:
        outputs.write(plot, rendering.plot(found, form), [measured, estimated])
    console.result(rendering.markdown(found))
