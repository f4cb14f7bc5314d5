"""A whole Cortex-M4 board in QEMU: a second opinion on the emulator, and on the boards' runner."""

import shutil
import tempfile
from pathlib import Path

from kemrig.core import process
from kemrig.core.errors import UsageError
from kemrig.platforms import exits
from kemrig.platforms.base import Observe, Transcript
from kemrig.platforms.cortex_m import serial_link
from kemrig.platforms.cortex_m.base import BareBoard, cortex_m4

# The runner's counter relies on the value of `shift`.
QEMU = (
    *("qemu-system-arm", "-machine", "mps2-an386", "-display", "none", "-monitor", "none"),
    *("-nic", "none", "-icount", "shift=7"),
)
_PSRAM, _PRELOADED = 0x21000000, b"kjob"


class Mps2(BareBoard):
    name = hal = "mps2-an386"
    machine = cortex_m4("Cortex-M4 in QEMU", "no board")
    counters = ("icount",)

    def open(self) -> None:
        if not shutil.which(QEMU[0]):
            raise UsageError(f"{self.name} needs {QEMU[0]}", f"install the package {QEMU[0]}")

    def execute(self, image: Path, job: bytes, timeout: float, observe: Observe) -> Transcript:
        """The job goes in through memory, and the records come out through the UART."""
        with tempfile.TemporaryDirectory(prefix="kemrig-") as directory:
            Path(directory, "job").write_bytes(b"".join([_PRELOADED, *serial_link.frames(job)]))
            command = [*QEMU, "-serial", "file:/dev/stdout", "-no-reboot", "-kernel", str(image)]
            command += ["-device", f"loader,file=job,addr={_PSRAM:#x},force-raw=on"]
            done = process.run(command, timeout, cwd=Path(directory))
        if done.status and not done.timed_out:
            return exits.transcript_of(done)
        return serial_link.transcript_of(done.stdout, image, done.timed_out)
