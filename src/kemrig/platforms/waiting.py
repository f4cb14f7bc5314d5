"""Waits for a machine that someone else is timing on."""

import logging
import time
from collections.abc import Callable

from kemrig.errors import TargetError

log = logging.getLogger(__name__)


def wait_for_lock(name: str, take: Callable[[], bool], timeout: float) -> None:
    if take():
        return
    log.warning("%s: another kemrig is measuring there; waiting up to %g s", name, timeout)
    deadline = time.monotonic() + timeout
    while not take():
        if time.monotonic() > deadline:
            raise TargetError(
                f"{name} is locked: another kemrig is still measuring there",
                "try again when it has finished, or wait longer with --timeout",
            )
        time.sleep(0.2)
