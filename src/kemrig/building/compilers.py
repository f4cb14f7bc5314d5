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

from kemrig.core import process
from kemrig.core.errors import UsageError, unknown_name
from kemrig.core.values import Compiler
from kemrig.core.workspace import TREE

Target = Literal["hosted", "static", "m4"]

THIS_ARCH = platform.machine().replace("arm64", "aarch64")
ARMV7EM = "cortex-m4"  # an architecture, which ARCH and stored runs name after its usual core
_FAMILY_NAME = re.compile(r"(gcc|clang)(-[\d.]+)?")


@functools.cache
def resolve(name: str, arch: str, target: Target, system: str = "Linux") -> Compiler:
    """`name` is zig, a name such as gcc-11 or clang-19, or a path."""
    if arch == ARMV7EM:
        return _for_armv7em(name)
    if name == "zig":
        return _zig(arch, system)
    foreign = arch != THIS_ARCH or system != platform.system()
    prefix = f"{arch}-linux-gnu-" if foreign and re.fullmatch(r"gcc(-[\d.]+)?", name) else ""
    path = shutil.which(prefix + name)
    if not path:
        raise _not_installed(name, arch, foreign)
    command = [str(Path(path).absolute())]

    banner = _banner(command[0])
    variables = {}
    if family_of(banner) == "clang":
        if foreign:
            command.append(f"--target={arch}-linux-gnu")
        if target == "static" and Path(_ask(command, "-print-prog-name=ld.lld")).is_absolute():
            variables["LDFLAGS"] = "-fuse-ld=lld"
    makes = _ask(command, "-dumpmachine").replace("arm64", "aarch64")
    if not makes.startswith(arch):
        raise UsageError(
            f"{name} builds for {makes or 'an unknown machine'}, not for {arch}",
            f"use zig, a Clang, or {arch}-linux-gnu-gcc",
        )
    variables["CC"] = shlex.join(command)
    return Compiler(name, banner.splitlines()[0], family_of(banner), target, variables)


def bundled(arch: str) -> Compiler:
    """The Clang that kemrig installs, for code that is read rather than run."""
    return resolve("zig", arch, "m4" if arch == ARMV7EM else "static")


def for_describing() -> dict[str, str]:
    """The variables with which mk/symbols.mk compiles a variant that no platform has asked for."""
    targets = {arch: arch for arch in ("x86_64", "aarch64", ARMV7EM)} | {"portable": THIS_ARCH}
    commands = {f"CLANG_FOR_{key}": bundled(arch).variables["CC"] for key, arch in targets.items()}
    return commands | {"COMPILER_ID": _zig_version()}


@functools.cache
def m4_flags() -> str:
    """The flags that select a Cortex-M4 with its FPU. Make needs them too, so it holds them."""
    rules = (TREE / "mk" / "target-m4.mk").read_text()
    return str(re.findall(r"^ARCH_FLAGS \?= (.+)$", rules, re.MULTILINE)[0])


def _banner(path: str) -> str:
    done = process.run([path, "--version"], timeout=60)
    if done.status or not done.text:
        raise UsageError(f"{path} --version failed, so it is no C compiler", "name GCC or Clang")
    return done.text


def _for_armv7em(name: str) -> Compiler:
    """A Clang has no C library for this architecture, so it gets zig's headers and linker."""
    home = _zig_home()
    zig = str(home / "zig")
    if name == "zig":
        command, version = [zig, "clang"], _zig_version()
        variables = {"COMPILER_ID": version}
    else:
        is_gcc = re.fullmatch(r"gcc(-[\d.]+)?", name)
        path = _bare_metal_gcc(name) if is_gcc else shutil.which(name)
        if not path:
            raise _not_installed(name, ARMV7EM, foreign=True)
        command = [str(Path(path).absolute())]
        version, variables = _banner(command[0]).splitlines()[0], {}

    if family_of(version) == "clang":
        command += ["--target=thumbv7em-none-eabihf", "-meabi", "gnu", "-fomit-frame-pointer"]
        command.append("-nostdlibinc")
        if name == "zig":
            command += ["-isystem", str(home / "lib/include")]
        for headers in ("arm-linux-musl", "generic-musl"):
            command += ["-idirafter", str(home / "lib/libc/include" / headers)]
        linker = [zig, "ld.lld", "-static", "--gc-sections"]
        variables["LINK"] = shlex.join([*linker, "-mllvm=-meabi=gnu"])  # which LTO would forget
    elif (makes := _ask(command, "-dumpmachine")) == "arm-none-eabi":
        variables |= {"LIBRARIES": "-lgcc", "MATHS_LIBRARY": "-lm"}  # newlib's
    else:
        raise UsageError(
            f"{name} builds for {makes or 'an unknown machine'}, not for {ARMV7EM}",
            "use zig, a Clang, or arm-none-eabi-gcc",
        )
    variables["CC"] = shlex.join(command)
    return Compiler(name, version, family_of(version), "m4", variables)


def _bare_metal_gcc(name: str) -> str | None:
    """Toolchains install arm-none-eabi-gcc under its full version, so gcc-12 finds 12.2.1."""
    program = f"arm-none-eabi-{name}"
    longer = (
        path for d in os.get_exec_path() for path in sorted(Path(d).glob(f"{program}.[0-9]*"))
    )
    return shutil.which(program) or next(map(str, longer), None)


def require_known(name: str) -> None:
    """Refuse a name that no architecture could resolve."""
    spellings = (name, f"aarch64-linux-gnu-{name}", f"x86_64-linux-gnu-{name}")
    is_bare_metal = _FAMILY_NAME.fullmatch(name) and _bare_metal_gcc(name)
    if name != "zig" and not any(map(shutil.which, spellings)) and not is_bare_metal:
        error = unknown_name("compiler", name, installed(THIS_ARCH))
        if not _FAMILY_NAME.fullmatch(name):
            raise error
        cross = package_of(name, "aarch64", THIS_ARCH != "aarch64")
        packages = name if cross == name else f"{name} (to build for AArch64, {cross})"
        raise UsageError(
            f"the compiler '{name}' is not installed",
            f"install the package {packages}; or {error.hint}",
        )


def family_of(banner: str) -> Literal["gcc", "clang"]:
    return "clang" if "clang" in banner else "gcc"


def installed(arch: str) -> list[str]:
    """Every GCC and Clang on PATH that can build for `arch`, once each, and zig."""
    prefix = {THIS_ARCH: "", ARMV7EM: "arm-none-eabi-"}.get(arch, f"{arch}-linux-gnu-")
    programs: dict[str, tuple[int, int]] = {}  # links, hard or symbolic, share an inode
    for directory in map(Path, os.get_exec_path()):
        for path in (*directory.glob(f"{prefix}gcc*"), *directory.glob("clang*")):
            name = path.name.removeprefix(prefix)
            if _FAMILY_NAME.fullmatch(name) and os.access(path, os.X_OK):
                programs.setdefault(name, (path.stat().st_dev, path.stat().st_ino))
    longest_name = {programs[name]: name for name in sorted(programs, key=len)}
    return [*sorted(longest_name.values(), key=lambda name: (name[0] != "g", name)), "zig"]


def _ask(command: list[str], question: str) -> str:
    return process.run([*command, question], timeout=60).text.strip()


def _not_installed(name: str, arch: str, foreign: bool) -> UsageError:
    error = unknown_name("compiler", name, installed(arch))
    if not _FAMILY_NAME.fullmatch(name):
        return error
    return UsageError(
        f"the compiler '{name}' is not installed for {arch}",
        f"install the package {package_of(name, arch, foreign)}; or {error.hint}",
    )


def package_of(name: str, arch: str, foreign: bool) -> str:
    """Debian's package for a compiler such as gcc or clang-19."""
    if arch == ARMV7EM and name.startswith("gcc"):
        return "gcc-arm-none-eabi, with libnewlib-arm-none-eabi"
    if foreign and name.startswith("gcc"):
        return f"{name}-{arch.replace('_', '-')}-linux-gnu"
    return name


def _zig_home() -> Path:
    package = importlib.util.find_spec("ziglang")
    assert package and package.origin, "ziglang is a dependency"
    return Path(package.origin).parent


@functools.cache
def _zig_version() -> str:
    zig = str(_zig_home() / "zig")
    clang = _ask([zig, "clang"], "--version").splitlines()[0]
    return f"zig {_ask([zig], 'version')} ({clang})"


def _zig(arch: str, system: str) -> Compiler:
    """The Clang and lld inside the ziglang package."""
    home, version = _zig_home(), _zig_version()
    zig = str(home / "zig")
    kind: Target
    if system == "Darwin":
        kind, triple, libc = "hosted", f"{arch}-apple-macos13", ["any-darwin-any"]
        link = [zig, "cc", "-target", f"{arch}-macos.13.0", "-Wl,-dead_strip"]
        variables = {"SYSTEM": system}
    else:
        kind, triple, libc = "static", f"{arch}-linux-musl", [f"{arch}-linux-musl", "generic-musl"]
        link = [zig, "ld.lld", "-static", "--gc-sections"]
        variables = {}

    # Called directly, not as `zig cc`, which takes Clang's -march for a processor's name, and for
    # Linux would first spend minutes building a C library.
    command = [zig, "clang", f"--target={triple}", "-nostdinc"]
    for headers in ("include", *(f"libc/include/{name}" for name in libc)):
        command += ["-isystem", str(home / "lib" / headers)]
    variables |= {"CC": shlex.join(command), "LINK": shlex.join(link), "COMPILER_ID": version}
    return Compiler("zig", version, "clang", kind, variables)
