"""What --impl names is the point of a run, so a fault in it ends the run before any other work."""

import contextlib
from collections.abc import Mapping, Sequence

from kemrig.building.build import build
from kemrig.core.errors import BuildError, DoesNotFit, TargetError, UsageError
from kemrig.plan.cells import Cell
from kemrig.variants.catalog import Catalog
from kemrig.variants.finding import Entry


def require_readable(entries: Mapping[Catalog, list[Entry]]) -> None:
    for catalog, selected in entries.items():
        for entry in catalog.given:
            if entry in selected:
                try:
                    catalog.describe(entry)
                except BuildError as error:
                    raise UsageError(error.cause, error.hint) from None


def require_buildable(cells: Sequence[Cell], given: Sequence[Entry], timeout: float) -> None:
    """One way of building each is enough. Alone in a plan, they keep nothing waiting."""
    names = [str(entry) for entry in given]
    if all(str(cell.variant) in names for cell in cells):
        return
    for name in names:
        errors = []
        for cell in (cell for cell in cells if str(cell.variant) == name):
            if not (error := _build_error(cell, timeout)):
                break
            errors.append(error)
        else:
            if errors:
                raise errors[0]


def _build_error(cell: Cell, timeout: float) -> BuildError | None:
    """Any other trouble is the platform's, and the run itself will report it."""
    try:
        with contextlib.suppress(DoesNotFit, TargetError), cell.platform.building(timeout):
            build(cell.variant, cell.config, cell.platform)
    except BuildError as error:
        return error
    return None
