"""A flashed board without the hardware: QEMU behind a serial line that a test can disturb.

kemrig opens one pty, QEMU makes another, and a thread carries bytes between them. Run as a
program, this file stands in for OpenOCD, and passes its command on to that thread.
"""

import json
import os
import re
import select
import shlex
import subprocess
import sys
import threading
import tty
from pathlib import Path

from kemrig.platforms.cortex_m.mps2 import QEMU

SCHEME = "toy"
_TOY_API = """#include <stdint.h>
#define CRYPTO_PUBLICKEYBYTES {size}
#define CRYPTO_SECRETKEYBYTES 32
#define CRYPTO_CIPHERTEXTBYTES 32
#define CRYPTO_BYTES 32
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
"""
_TOY = """#include <string.h>
#include "api.h"
#include "randombytes.h"
void toy_kernel(void) {{}}
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{{
    int status = randombytes(pk, CRYPTO_PUBLICKEYBYTES);
    for (int i = 0; i < 32; i++) sk[i] = ~pk[i];
    return status;
}}
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{{
    int status = randombytes(ss, 32);
    for (int i = 0; i < 32; i++) ct[i] = ss[i] ^ pk[i];
    return status;
}}
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{{
#ifdef __thumb__
    {dec}
#endif
    for (int i = 0; i < 32; i++) ss[i] = ct[i] ^ ~sk[i];
    return 0;
}}
"""


def write_toy(workspace, dec="", size=32, settings=""):
    """A KEM with no security, quick to build and to send. `dec` is C that starts decapsulation."""
    directory = workspace / "crypto_kem" / SCHEME / "ref"
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "api.h").write_text(_TOY_API.format(size=size))
    (directory / "toy.c").write_text(_TOY.format(dec=dec))
    (directory / "Makefile").write_text(
        f"SOURCES = $(VARIANT_DIR)/toy.c\nINCLUDES = $(VARIANT_DIR)\n{settings}\n"
        "include $(KEMRIG)/mk/variant.mk\n"
    )


class Board:
    def __init__(self, folder):
        self.folder = folder
        self.commands = []  # OpenOCD's, in order
        self.to_host = self.to_board = lambda data: data  # the line's noise
        self.choose_firmware = lambda image: image
        self._qemu = self._line = None
        self._near, self._port = os.openpty()
        tty.setraw(self._port)
        self.port = os.ttyname(self._port)
        for name in ("requests", "replies"):
            os.mkfifo(folder / name)
        self._requests = os.open(folder / "requests", os.O_RDWR)
        self._replies = os.open(folder / "replies", os.O_RDWR)
        self._running = True
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def write_host(self, name="board", **settings):
        openocd = self.folder / "openocd"
        command = shlex.join([sys.executable, __file__, str(self.folder)])
        openocd.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        openocd.chmod(0o755)
        defaults = {"board": "mps2-an386", "uart": self.port, "openocd": str(openocd)}
        settings = defaults | {"counter": "icount", "boot_timeout": 30} | settings
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        (self.folder / "hosts").mkdir(exist_ok=True)
        (self.folder / "hosts" / f"{name}.toml").write_text("".join(lines))

    def close(self):
        self._running = False
        self._thread.join()
        self._power_off()
        for descriptor in (self._near, self._port, self._requests, self._replies):
            os.close(descriptor)

    def reset(self):
        self._tell_qemu("system_reset")

    def _tell_qemu(self, command):
        self._qemu.stdin.write(json.dumps({"execute": command}) + "\n")
        self._qemu.stdin.flush()
        return next(json.loads(line)["return"] for line in self._qemu.stdout if "return" in line)

    def _power_off(self):
        if self._qemu:
            os.close(self._line)
            self._qemu.kill()
            self._qemu.communicate()

    def _flash(self, image):
        self._power_off()
        command = [*QEMU, "-S", "-serial", "pty", "-qmp", "stdio", "-kernel", image]
        pipe = subprocess.PIPE
        self._qemu = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        self._tell_qemu("qmp_capabilities")
        (path,) = re.findall(r"pty:(/[\w/]+)", str(self._tell_qemu("query-chardev")))
        self._line = os.open(path, os.O_RDWR | os.O_NOCTTY)
        # QEMU drops its output until it has noticed the other end, which it does once a second.
        select.select([], [], [], 1.5)
        self._tell_qemu("cont")

    def _obey(self, directory, action):
        self.commands.append(action)
        if programmed := re.fullmatch(r"program (\w+) verify reset exit", action):
            self._flash(self.choose_firmware(Path(directory, programmed[1])))
        else:
            assert action == "init; reset run; shutdown"
            self._tell_qemu("stop")
            while select.select([self._line], [], [], 0.05)[0]:
                os.read(self._line, 4096)
            self.reset()
            self._tell_qemu("cont")
        os.write(self._replies, b"\n")

    def _serve(self):
        while self._running:
            sources = [self._requests, self._near, *[self._line] * bool(self._qemu)]
            ready, _, _ = select.select(sources, [], [], 0.05)
            if self._requests in ready:
                self._obey(*json.loads(os.read(self._requests, 4096)))
            elif self._near in ready:
                os.write(self._line, self.to_board(os.read(self._near, 4096)))
            elif ready:
                select.select([], [], [], 0.002)  # gathers bytes, which QEMU writes one at a time
                os.write(self._near, self.to_host(os.read(self._line, 4096)))


if __name__ == "__main__":
    home = Path(sys.argv[1])
    (home / "requests").write_text(json.dumps([str(Path.cwd()), sys.argv[-1]]))
    with (home / "replies").open() as replies:
        replies.readline()
