"""list_variants and export."""

from pathlib import Path

from kemrig.api.calls import Names, StrPath, as_names, as_path, as_workspace, public_call
from kemrig.core.errors import unknown_name
from kemrig.variants.catalog import Catalog


def list_variants(schemes: Names = (), *, workspace: StrPath | None = None) -> list[dict[str, str]]:
    """The `scheme`, `variant` and `path` of each, as `kemrig list --json` prints them."""
    with public_call():
        catalog, names = Catalog(as_workspace(workspace)), as_names(schemes)
        for name in names:
            if name not in catalog.schemes:
                raise unknown_name("scheme", name, catalog.schemes)
        entries = [entry for entry in catalog.entries if not names or entry.scheme in names]
    return [{"scheme": e.scheme, "variant": e.name, "path": str(e.directory)} for e in entries]


def export(
    scheme: str,
    variant: str,
    directory: StrPath,
    *,
    prefix: str | None = None,
    single_file: bool = False,
    system_randombytes: bool = False,
    workspace: StrPath | None = None,
) -> Path:
    """Write a variant as one flat directory, as `kemrig export` does, and return its path."""
    from kemrig import exporting  # slow to import

    path = as_path(directory)
    with public_call():
        catalog = Catalog(as_workspace(workspace))
        options = exporting.Options(prefix, single_file, system_randombytes)
        exporting.export(catalog, catalog.find(scheme, variant), path, options)
    return path
