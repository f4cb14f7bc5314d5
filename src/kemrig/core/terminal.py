"""Lends the user's terminal to a program that may ask questions on it."""

import sys
import termios
import threading
from contextlib import suppress

# Held while such a program has the terminal. Nothing is drawn there meanwhile.
lent = threading.Lock()


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


class Modes:
    """The terminal's modes as they are now, for after a program that was killed with echo off."""

    def __init__(self) -> None:
        self._saved = termios.tcgetattr(sys.stdin)

    def restore(self) -> None:
        """Also discards half a typed password, which the shell would otherwise read."""
        with suppress(termios.error):  # the terminal has hung up
            if termios.tcgetattr(sys.stdin) != self._saved:
                termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._saved)
