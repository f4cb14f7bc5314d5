"""A Cortex-M4 board on this machine's USB: OpenOCD flashes it, and a serial port carries jobs."""

import contextlib
import errno
import os
import shutil
import termios
import threading
import time
from pathlib import Path

from kemrig.core import process
from kemrig.core.errors import TargetError, UsageError
from kemrig.platforms.base import Conditions, Observe, Transcript
from kemrig.platforms.cortex_m import serial_link
from kemrig.platforms.cortex_m.base import BareBoard, cortex_m4
from kemrig.platforms.hosts import FlashedHost

# Each board's processor, and the clock that its file in common/hal/m4/ sets.
_BOARDS = {
    "stm32f4discovery": ("STM32F407 (Cortex-M4)", 24),
    "nucleo-l4r5zi": ("STM32L4R5 (Cortex-M4)", 16),
    "mps2-an386": ("Cortex-M4", None),
}
_OPENOCD_TIMEOUT = 120
_SETTLING_SECONDS = 0.1  # for the board's first lines to cross the USB
_POLLING_SECONDS = 0.05


def openocd_command(host: FlashedHost, action: str) -> list[str]:
    """Scripts are found in the workspace, or among OpenOCD's own. It opens no network port."""
    command = [host.openocd, "-s", str(Path.cwd())]
    for script in host.openocd_scripts:
        command += ["-f", script]
    if host.board == "nucleo-l4r5zi":
        # OpenOCD's script resets it by the srst line, which fails there; pqm4 avoids it too.
        command += ["-c", "reset_config trst_only"]
    return [
        *command,
        "-c",
        "gdb_port disabled; tcl_port disabled; telnet_port disabled",
        "-c",
        action,
    ]


class FlashedBoard(BareBoard):
    is_board = True
    counters = ("dwt",)

    def __init__(self, name: str, host: FlashedHost, uart: str | None) -> None:
        self.name, self.host, self.hal = name, host, host.board
        self.machine = cortex_m4(_BOARDS[host.board][0], host.board)
        self.chosen_counter = host.counter
        self.default_compiler = host.cc
        self._given_uart = uart
        self._uart = uart or host.uart
        self._cleanups = contextlib.ExitStack()
        self._turn = threading.RLock()
        self._flashed: Path | None = None
        self._needs_reset = False

    @property
    def board(self) -> str:
        return self.host.board

    @property
    def selector(self) -> list[str]:
        return [*super().selector, *(["-u", self._given_uart] if self._given_uart else [])]

    def open(self) -> None:
        try:
            import serial
        except ImportError:
            raise UsageError(
                f"{self.name} needs pyserial", "run `pip install 'kemrig[boards]'`"
            ) from None
        openocd = shutil.which(os.path.expanduser(self.host.openocd))  # noqa: PTH111
        if not openocd:
            raise UsageError(
                f"{self.name} needs {self.host.openocd}",
                "install the package openocd, or give its path as `openocd` in the hosts file",
            )
        self.host = self.host.model_copy(update={"openocd": str(Path(openocd).absolute())})
        try:
            port = serial.Serial(
                self._uart,
                serial_link.BAUD,
                timeout=_POLLING_SECONDS,
                write_timeout=self.host.boot_timeout,
                exclusive=True,
            )
        except OSError as error:
            raise self._cannot_open(error) from None
        self._link = serial_link.Link(self._cleanups.enter_context(port))

    def _cannot_open(self, error: OSError) -> TargetError:
        reason = os.strerror(error.errno) if error.errno else "it is no serial port"
        hint = "plug the board in, and name its serial port with -u or as `uart` in the hosts file"
        if error.errno in (errno.EAGAIN, errno.EBUSY):
            reason, hint = "another program is using it", "try again when that has finished"
        elif error.errno == errno.EACCES:
            hint = "join the group that owns it, usually dialout, and log in again"
        return TargetError(f"{self.name}: cannot open {self._uart}: {reason}", hint)

    def close(self) -> None:
        self._cleanups.close()

    def reserved(self) -> contextlib.AbstractContextManager[object]:
        return self._turn

    def conditions(self) -> Conditions:
        return Conditions(clock_mhz=_BOARDS[self.hal][1])

    def execute(self, image: Path, job: bytes, timeout: float, observe: Observe) -> Transcript:
        with self._turn:
            try:
                self._start(image)
                output, timed_out = self._link.run(job, timeout)
            except (OSError, termios.error) as error:
                raise TargetError(
                    f"{self.name}: lost {self._uart}: {error}", "check the board's cable"
                ) from None
            transcript = serial_link.transcript_of(output, image, timed_out)
            self._needs_reset = not serial_link.ended_well(output)
            return transcript

    def _start(self, image: Path) -> None:
        """Leaves the image's runner waiting for a job. Flash wears, so it is rarely written."""
        if image != self._flashed:
            self._flashed = None
            self._openocd(f"program {image.name} verify reset exit", image.parent)
            self._flashed = image
        elif self._needs_reset:
            self._openocd("init; reset run; shutdown", image.parent)
        self._needs_reset = True
        if not self._link.await_runner(self.host.boot_timeout):
            raise TargetError(
                f"{self.name}: no runner answers on {self._uart}",
                "check that it is this board's port (-u), and its wiring in docs/cortex-m4.md",
            )

    def _openocd(self, action: str, directory: Path) -> None:
        """It runs beside the image, whose plain name needs no quoting in Tcl."""
        self._link.forget()
        done = process.run(openocd_command(self.host, action), _OPENOCD_TIMEOUT, cwd=directory)
        if done.status:
            ending = f"took over {_OPENOCD_TIMEOUT} s" if done.timed_out else "failed"
            cause = [f"{self.name}: OpenOCD {ending}", *done.messages.splitlines()[-8:]]
            hint = "check the debug probe's cable, and that OpenOCD's udev rules let you use it"
            raise TargetError("\n".join(cause), hint)
        time.sleep(_SETTLING_SECONDS)
