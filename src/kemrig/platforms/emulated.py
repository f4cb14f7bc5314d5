"""AArch64 without the hardware: the embedded emulator, and QEMU as a second opinion on it."""

import shutil
from pathlib import Path

from kemrig.core import process
from kemrig.core.errors import UsageError
from kemrig.core.values import Machine
from kemrig.platforms.base import OPTIONAL_FEATURES, Observe, Platform, Transcript
from kemrig.platforms.exits import transcript_of


class Embedded(Platform):
    """The emulator is whichever processor the image is for."""

    counters = ("model",)
    deterministic = True

    def execute(self, image: Path, job: bytes, timeout: float, observe: Observe) -> Transcript:
        from kemrig import emulator  # slow to import

        done = emulator.execute(image, job, timeout, observe)
        failure = done.fault or (f"exited with status {done.status}" if done.status else None)
        return Transcript(done.stdout, failure, done.timed_out, done.spans)


class EmulatedA72(Embedded):
    name = "emu-a72"
    machine = Machine("aarch64", cpu="Cortex-A72 model", board="no board")


class Qemu(Platform):
    name = "qemu-aarch64"
    machine = Machine("aarch64", cpu="Cortex-A72 in QEMU", board="no board")
    cpu_model = "cortex-a72"

    def open(self) -> None:
        if not shutil.which("qemu-aarch64"):
            raise UsageError(f"{self.name} needs qemu-aarch64", "install the package qemu-user")

    def execute(self, image: Path, job: bytes, timeout: float, observe: Observe) -> Transcript:
        no_core_file = 'ulimit -c 0; exec qemu-aarch64 -s 9M -cpu "$@"'
        command = ["sh", "-c", no_core_file, "sh", self.cpu_model, str(image)]
        return transcript_of(process.run(command, timeout, job))


class QemuWithCrypto(Qemu):
    """Runs the builds that a Graviton or an Apple core gets."""

    name = "qemu-aarch64-crypto"
    machine = Machine("aarch64", "QEMU's max", "no board", features=OPTIONAL_FEATURES)
    cpu_model = "max"
