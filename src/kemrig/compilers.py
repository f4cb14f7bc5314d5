"""Turns a compiler's name into the commands that build for one architecture."""

import functools
import importlib.util
import os
import platform
import re
import shlex
import shutil
from pathlib import Path
from typing import Literal

from kemrig import process
from kemrig.errors import UsageError, unknown_name
from kemrig.model import Compiler

Target = Literal["hosted", "static"]

THIS_ARCH = platform.machine().replace("arm64", "aarch64")
_FAMILY_NAME = re.compile(r"(gcc|clang)(-[\d.]+)?")


@functools.cache
def resolve(name: str, arch: str, target: Target, system: str = "Linux") -> Compiler:
    """`name` is zig, a name such as gcc-11 or clang-19, or a path."""
    if name == "zig":
        return _zig(arch, system)
    foreign = arch != THIS_ARCH or system != platform.system()
    prefix = f"{arch}-linux-gnu-" if foreign and re.fullmatch(r"gcc(-[\d.]+)?", name) else ""
    path = shutil.which(prefix + name)
    if not path:
        raise _not_installed(name, arch, foreign)
    command = [str(Path(path).absolute())]

    banner = process.run([*command, "--version"], timeout=60)
    if banner.status or not banner.text:
        raise UsageError(f"{path} --version failed, so it is no C compiler", "name GCC or Clang")
    variables = {}
    if family_of(banner.text) == "clang":
        command += [f"--target={arch}-linux-gnu"] * foreign
        if target == "static" and Path(_ask(command, "-print-prog-name=ld.lld")).is_absolute():
            variables["LDFLAGS"] = "-fuse-ld=lld"
    makes = _ask(command, "-dumpmachine").replace("arm64", "aarch64")
    if not makes.startswith(arch):
        raise UsageError(
            f"{name} builds for {makes or 'an unknown machine'}, not for {arch}",
            f"use zig, a Clang, or {arch}-linux-gnu-gcc",
        )
    variables["CC"] = shlex.join(command)
    return Compiler(name, banner.text.splitlines()[0], family_of(banner.text), target, variables)


def require_known(name: str) -> None:
    """Refuse a name that no architecture could resolve."""
    spellings = (name, f"aarch64-linux-gnu-{name}", f"x86_64-linux-gnu-{name}")
    if name != "zig" and not any(map(shutil.which, spellings)):
        raise _not_installed(name, "aarch64", THIS_ARCH != "aarch64")


def family_of(banner: str) -> Literal["gcc", "clang"]:
    return "clang" if "clang" in banner else "gcc"


def installed(arch: str) -> list[str]:
    """Every GCC and Clang on PATH that can build for `arch`, once each, and zig."""
    prefix = "" if arch == THIS_ARCH else f"{arch}-linux-gnu-"
    programs: dict[str, Path] = {}
    for directory in map(Path, os.get_exec_path()):
        for path in (*directory.glob(f"{prefix}gcc*"), *directory.glob("clang*")):
            name = path.name.removeprefix(prefix)
            if _FAMILY_NAME.fullmatch(name) and os.access(path, os.X_OK):
                programs.setdefault(name, path.resolve())
    longest_name = {programs[name]: name for name in sorted(programs, key=len)}
    return [*sorted(longest_name.values(), key=lambda name: (name[0] != "g", name)), "zig"]


def _ask(command: list[str], question: str) -> str:
    return process.run([*command, question], timeout=60).text.strip()


def _not_installed(name: str, arch: str, foreign: bool) -> UsageError:
    error = unknown_name("compiler", name, installed(arch))
    if not _FAMILY_NAME.fullmatch(name):
        return error
    package = name + f"-{arch.replace('_', '-')}-linux-gnu" * (foreign and name.startswith("gcc"))
    return UsageError(
        f"the compiler '{name}' is not installed for {arch}",
        f"install the package {package}; or {error.hint}",
    )


def _zig(arch: str, system: str) -> Compiler:
    """The Clang and lld inside the ziglang package."""
    package = importlib.util.find_spec("ziglang")
    assert package and package.origin, "ziglang is a dependency"
    home = Path(package.origin).parent
    zig = str(home / "zig")
    clang = _ask([zig, "clang"], "--version").splitlines()[0]
    version = f"zig {_ask([zig], 'version')} ({clang})"
    if system == "Darwin":
        command = [zig, "cc", "-target", f"{arch}-macos", "-fno-sanitize=undefined"]
        variables = {"CC": shlex.join(command), "COMPILER_ID": version, "SYSTEM": system}
        return Compiler("zig", version, "clang", "hosted", variables)

    # Called directly, not as `zig cc`, which would first spend minutes building a C library.
    command = [zig, "clang", f"--target={arch}-linux-musl", "-nostdinc"]
    for headers in ("include", f"libc/include/{arch}-linux-musl", "libc/include/generic-musl"):
        command += ["-isystem", str(home / "lib" / headers)]
    link = shlex.join([zig, "ld.lld", "-static", "--gc-sections"])
    variables = {"CC": shlex.join(command), "LINK": link, "COMPILER_ID": version}
    return Compiler("zig", version, "clang", "static", variables)
