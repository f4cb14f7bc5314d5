"""kemrig export."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kemrig.cli import console


def export(
    scheme: str,
    variant: str,
    directory: Annotated[Path, Argument(metavar="DIR")],
    prefix: Annotated[
        str | None, Option(metavar="NAME", help="Of every symbol; by default SCHEME_VARIANT.")
    ] = None,
    single_file: Annotated[bool, Option("--single-file", help="One .c file and api.h.")] = False,
    system_randombytes: Annotated[
        bool, Option("--system-randombytes", help="Include a randombytes over getentropy().")
    ] = False,
) -> None:
    """Write a variant as one flat directory that any C compiler builds."""
    from kemrig.catalog import Catalog
    from kemrig.export import Options, export
    from kemrig.workspace import Workspace

    workspace = Workspace()
    catalog = Catalog(workspace)
    options = Options(prefix, single_file, system_randombytes)
    export(workspace, catalog.describe(catalog.find(scheme, variant)), directory, options)
    console.say(f"exported {scheme}/{variant} to {directory}")
