"""Progress and messages, on standard error."""

import contextlib
import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import typer

from kemrig.core import terminal
from kemrig.core.errors import KemrigError, distinct

if TYPE_CHECKING:
    from rich.status import Status


class _Progress(logging.Handler):
    """On a terminal, progress is one line that changes. Elsewhere it is a line for each step."""

    spinner: "Status | None" = None
    over = False  # a thread that outlives an interrupt must not hide the cursor again

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno > logging.INFO or not sys.stderr.isatty():
            if not getattr(record, "fleeting", False):
                say(record.getMessage())
            return
        if self.over or terminal.lent.locked():
            return
        from rich.console import Console
        from rich.text import Text

        if not self.spinner:
            self.spinner = Console(stderr=True).status("")
        self.spinner.update(Text(record.getMessage()))
        self.spinner.start()

    def clear(self) -> None:
        if self.spinner:
            self.spinner.stop()

    def finish(self) -> None:
        assert self.lock
        with self.lock:
            self.over = True
            self.clear()


_PROGRESS = _Progress()


@contextlib.contextmanager
def progress() -> Iterator[None]:
    logger = logging.getLogger("kemrig")
    logger.setLevel(logging.INFO)
    logger.addHandler(_PROGRESS)
    _PROGRESS.over = False
    try:
        yield
    finally:
        _PROGRESS.finish()


def say(message: str) -> None:
    _PROGRESS.clear()
    sys.stderr.write(f"{message}\n")


def result(text: str) -> None:
    _PROGRESS.clear()
    typer.echo(text.encode(errors="replace"))  # UTF-8 in any locale


def complain(error: KemrigError) -> None:
    say(f"kemrig: {error}")


def conclude(skips: Iterable[object], errors: Iterable[KemrigError], failed: bool = False) -> None:
    """Report what did not run, and exit with the status that it calls for."""
    for skip in skips:
        say(f"skipped {skip}")
    errors = distinct(errors)
    for error in errors:
        complain(error)
    raise typer.Exit(max([int(failed), *(error.exit_status for error in errors)]))
