"""Compiles someone's files one by one, to learn what each holds.

The run's own compilers are asked first. The bundled Clang stands in for a processor that they do
not build for, and says why a file is refused. GCC is asked about what Clang refuses.
Nothing made here is run or measured. Files go by their places in a mirror.
"""

import contextlib
import functools
import os
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kemrig.building import compilers
from kemrig.building.symbols import symbols_of
from kemrig.core import process
from kemrig.core.errors import BuildError, UsageError
from kemrig.core.values import Compiler
from kemrig.core.workspace import TREE
from kemrig.variants.dropin import processor
from kemrig.variants.dropin.processor import Processor
from kemrig.variants.dropin.text import without_comments

TIMEOUT = 300
PROBE = "runner/probe.c"  # the place for C of our own
_BUNDLED = "zig"
_BASE = ("-std=gnu11", "-O0", "-fcommon", "-DKEMRIG_RUNNER")
_OLD_C = ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion")
_LENIENT = ("-w", *(f"-Wno-error={name}" for name in _OLD_C))
_STRICT = tuple(f"-Werror={name}" for name in _OLD_C)
_LACKS_INTRINSICS = re.compile(r"target feature|intrin\.h|arm_\w+\.h")  # GCC would say the same
_MARKER = re.compile(r'(?m)^# \d+ "(.*)".*\n')


@dataclass(frozen=True)
class Flags:
    common: list[str]
    of_parts: dict[str, list[str]]  # by source; these come first

    def after(self, flags: Sequence[str]) -> "Flags":
        return replace(self, common=[*flags, *self.common])


@dataclass(frozen=True)
class Unit:
    """One source. If no compiler takes it, its symbols are guessed from its text."""

    place: str
    reads: frozenset[str]  # itself, and all of the mirror that it includes
    defines: frozenset[str]
    uses: frozenset[str]
    errors: str = ""


class Trial:
    def __init__(self, home: Path, flags: Flags, named: Sequence[str] = ()) -> None:
        """`home` is a mirror, written into a tree that has common/. `named` is as --cc has it."""
        self.home, self._flags, self._named = home, flags, named
        (home / "include").mkdir(exist_ok=True)  # even if empty, for <../src/api.h> starts there
        common = TREE / "common"
        folders = [f for f in sorted(common.glob("*/")) if f.name not in ("compat", "runner")]
        self._our_includes = [f"-I{folder}" for folder in (common, *folders)]
        self._portable: dict[tuple[str, ...], dict[str, Unit]] = {}  # by compilers, then place
        self._settled: dict[tuple[str, str], Unit] = {}  # by architecture, whatever its features
        self._live: dict[tuple[str, object], str] = {}

    def text(self, place: str) -> str:
        return (self.home / place).read_text(errors="replace")

    def _run(
        self, compiler: Compiler, place: str, target: Processor, *options: str
    ) -> process.Finished:
        command = [*shlex.split(compiler.variables["CC"]), *target.flags, *_BASE]
        if compiler.family == "clang":  # at -O0, AArch64's default takes minutes over unrolled code
            command.append("-fno-global-isel")
        command += [*self._flags.of_parts.get(place, []), *self._flags.common, *self._our_includes]
        command += [f"-I{Path(place).parent}"] if not place.endswith(".c") else []
        done = process.run([*command, *options, place], TIMEOUT, cwd=self.home, whole=True)
        if done.status < 0:  # which says nothing of the file, and must not be remembered
            cause = f"took over {TIMEOUT} s" if done.timed_out else "was killed"
            raise BuildError(f"compiling {Path(place).name} {cause}", "try again, or EXCLUDE it")
        return done

    def _preprocess(self, place: str, target: Processor, *options: str) -> process.Finished:
        gccs = [each for each in _available(self._named, target) if each.family == "gcc"]
        compiler = gccs[0] if gccs else compilers.bundled(target.arch)
        return self._run(compiler, place, target, *_LENIENT, "-E", *options)

    def reads(self, place: str, target: Processor) -> list[str]:
        """All of the mirror that the preprocessor opens for it."""
        return self._in_mirror(set(_MARKER.findall(self._preprocess(place, target).text)))

    def preprocessed_text(self, code: str, target: Processor) -> tuple[str, str]:
        """As `preprocessed`, for C of our own, and with the definitions of macros kept."""
        (self.home / PROBE).write_text(code)
        return self.preprocessed(PROBE, target, "-dD")

    def preprocessed(self, place: str, target: Processor, *options: str) -> tuple[str, str]:
        """The lines that come from the mirror, and any errors."""
        if place.endswith(".s"):
            return self.text(place), ""
        done = self._preprocess(place, target, *options)
        _, *pieces = _MARKER.split(done.text)
        files = zip(pieces[::2], pieces[1::2], strict=True)
        text = "".join(lines for name, lines in files if not name.startswith(("/", "<")))
        return text, done.messages if done.status else ""

    def live_text_of(self, unit: Unit, target: Processor) -> str:
        """What the compiler sees of it, with intrinsics still under their own names."""
        key = unit.place, target if self._shows(unit, processor.tests_features) else target.arch
        if key not in self._live:
            options = ["-fdirectives-only"] if unit.place.endswith(".c") else []
            texts = [self.preprocessed(unit.place, target, *options)[0]]
            if not unit.place.endswith(".c"):  # the assembler reads these, not the preprocessor
                texts += [self.text(name) for name in unit.reads if name.endswith((".i", ".inc"))]
            self._live[key] = without_comments("\n".join(texts))
        return self._live[key]

    def live_text(self, units: Iterable[Unit], target: Processor) -> str:
        """That of the units which take notice of the processor."""
        portable = self._portable_on(target)
        particular = [unit for unit in units if unit.place not in portable]
        texts = process.parallel(lambda unit: self.live_text_of(unit, target), particular)
        return "\n".join(text for _, text in texts)

    def is_sound(self, place: str, target: Processor) -> bool:
        """Whether it compiles, with every function that it calls declared, and as it is called."""
        return not self._run(
            compilers.bundled(target.arch), place, target, *_STRICT, "-fsyntax-only"
        ).status

    def units(self, places: Sequence[str], target: Processor) -> list[Unit]:
        """A file is not compiled again for a change of processor that it takes no notice of."""
        known = {place: self._settled.get((place, target.arch)) for place in places}
        units = self._portable_on(target) | {place: unit for place, unit in known.items() if unit}
        new = [place for place in places if place not in units]
        for place, unit in process.parallel(lambda place: self._compile(place, target), new):
            units[place] = unit
            if place.endswith(".c") and not self._shows(unit, processor.may_matter_to):
                self._portable_on(target)[place] = unit
            elif not unit.errors and not self._shows(unit, processor.tests_features):
                self._settled[place, target.arch] = unit
        return [units[place] for place in places]

    def _portable_on(self, target: Processor) -> dict[str, Unit]:
        """The units that take no notice of the processor, from the compilers that build for it."""
        names = tuple(each.name for each in _available(self._named, target))
        return self._portable.setdefault(names or (_BUNDLED,), {})

    def _shows(self, unit: Unit, sign: Callable[[str], bool]) -> bool:
        return any(sign(self.text(place)) for place in unit.reads)

    def _compile(self, place: str, target: Processor) -> Unit:
        """For several compilers, a unit has all that any of them finds in it."""

        @functools.cache
        def units_from(name: str) -> list[Unit]:
            return [self._compile_with(each, place, target) for each in _available([name], target)]

        def taken_by(names: Iterable[str]) -> list[Unit]:
            return [unit for name in names for unit in units_from(name) if not unit.errors]

        taken = taken_by(self._named) or taken_by([_BUNDLED])
        if not taken and not _LACKS_INTRINSICS.search(units_from(_BUNDLED)[0].errors):
            taken = taken_by(["gcc"])
        if not taken:
            return units_from(_BUNDLED)[0]
        return Unit(
            place,
            reads=frozenset(name for unit in taken for name in unit.reads),
            defines=frozenset(name for unit in taken for name in unit.defines),
            uses=frozenset(name for unit in taken for name in unit.uses),
        )

    def _compile_with(self, compiler: Compiler, place: str, target: Processor) -> Unit:
        output = self.home / f"{place}.trial.o"
        done = self._run(compiler, place, target, *_LENIENT, "-H", "-c", "-o", str(output))
        names = re.findall(r"(?m)^\.+ (.*)", done.messages)
        if not place.endswith(".c"):
            included = re.findall(r'\.include\s+"(.*)"', self.text(place))
            names += [str(Path(place).parent / name) for name in included]
        reads = frozenset([place, *self._in_mirror(names)])
        if done.status:
            errors = re.sub(r"(?m)^\.+ .*\n", "", done.messages)
            return Unit(place, reads, *self._guess_symbols(place, target), errors)
        return Unit(place, reads, *symbols_of(output.read_bytes()))

    def _in_mirror(self, names: Iterable[str]) -> list[str]:
        """An odd name is a link to its plain twin, beside it."""
        places = []
        for name in names:
            path = Path(os.path.normpath(self.home / name))
            if path.is_symlink() and not path.readlink().is_absolute():
                path = path.parent / path.readlink()
            if path.is_relative_to(self.home) and path.is_file():
                places.append(str(path.relative_to(self.home)))
        return places

    def _guess_symbols(
        self, place: str, target: Processor
    ) -> tuple[frozenset[str], frozenset[str]]:
        text = f"{self.preprocessed(place, target)[0]}\n{self.text(place)}"
        if not place.endswith(".c"):
            words = frozenset(re.findall(r"\w+", text))
            called = frozenset(re.findall(r"\b(?:bl|call)\s+(\w+)", text))
            return frozenset(re.findall(r"\.globa?l\s+(\w+)", text)) or words - called, words
        heads = re.findall(r"(?m)^([\w *]*?)\b(\w+)\s*\([^;{}]*\)\s*\{", text)
        defined = frozenset(
            name for words, name in heads if words.strip() and "static" not in words
        )
        return defined, frozenset(re.findall(r"\w+", text)) - defined


def _available(names: Iterable[str], target: Processor) -> list[Compiler]:
    """Those that this machine has for the processor. Planning reports any other."""
    kind: compilers.Target = "m4" if target.arch == compilers.ARMV7EM else "static"
    found = []
    for name in names:
        with contextlib.suppress(UsageError):
            found.append(compilers.resolve(name, target.arch, kind))
    return found
