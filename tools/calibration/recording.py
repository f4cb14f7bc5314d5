"""Brings the estimates, and all that is derived from them, up to date with the models."""

import functools
import json
from dataclasses import replace
from pathlib import Path

from kemrig.core.errors import UsageError
from kemrig.emulator.cores.core import ERRORS, Core
from kemrig.runs.grouping import grouped
from tools.calibration import accuracy, debian, digest, figures, page
from tools.calibration.estimates import estimate
from tools.calibration.figures import Row


def estimated(rows: list[Row], core: Core, images: Path) -> list[Row]:
    """One core's rows, timed afresh where Debian or the folder gives an image."""
    cycles = functools.cache(lambda image, board: estimate(image, core.on(board.lower())))
    fresh = []
    for row in rows:
        image = debian.image(row, images) if debian.can_build(row) else images / row.image
        estimated = cycles(image, row.board)[row.operation] if image.exists() else row.estimated
        fresh.append(replace(row, estimated=estimated))
    return fresh


def recalibrated(rows: list[Row], core: Core, images: Path, refactored: bool) -> list[Row]:
    """Rows without an image keep their estimates only if the model was merely `refactored`."""
    absent = {row.image for row in rows if not debian.can_build(row)}
    absent = {image for image in absent if not (images / image).exists()}
    if absent and not refactored:
        raise UsageError(
            f"{images} lacks {len(absent)} images of {core.platform}, such as {min(absent)}",
            "build them as docs/estimator.md says, or pass --refactored if no timing has changed",
        )
    fresh = estimated(rows, core, images)
    table = digest.digests(core)["table"]
    if absent and (fresh != rows or table != digest.recorded()[core.platform]["table"]):
        raise UsageError(
            f"the timing of {core.platform} has changed, so {len(absent)} images must run again",
            f"build them under {images}, as docs/estimator.md says",
        )
    return fresh


def errors(rows: list[Row]) -> dict[str, str]:
    by_platform = grouped(rows, lambda row: row.platform)
    return {platform: accuracy.phrase(members) for platform, members in by_platform.items()}


def save(rows: list[Row], models: dict[str, dict[str, str]]) -> None:
    figures.write(rows)
    for path, content in ((digest.RECORD, models), (ERRORS, errors(rows))):
        path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
    (figures.DIRECTORY / "README.md").write_text(page.markdown(rows), encoding="utf-8")
    for platform, members in grouped(rows, lambda row: row.platform).items():
        (figures.DIRECTORY / f"{platform}.svg").write_bytes(page.plot(members))
