"""Compiles someone's files one by one, with the bundled Clang, to learn what each holds.

Nothing made here is run or measured. Files go by their places in a mirror.
"""

import io
import os
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kemrig.building import compilers
from kemrig.core import process
from kemrig.core.errors import BuildError
from kemrig.core.workspace import TREE
from kemrig.variants.dropin import processor
from kemrig.variants.dropin.processor import Processor

TIMEOUT = 300
_LENIENT = ("-std=gnu11", "-O0", "-w", "-fcommon", "-DKEMRIG_RUNNER")
_OLD_C = ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion")
_MARKER = re.compile(r'(?m)^# \d+ "(.*)".*\n')


@dataclass(frozen=True)
class Unit:
    """One source. If Clang refuses it, which GCC may not, its symbols are guessed from its text."""

    place: str
    reads: frozenset[str]  # itself, and all of the mirror that it includes
    defines: frozenset[str]
    uses: frozenset[str]
    errors: str = ""


class Trial:
    def __init__(self, home: Path, flags: Sequence[str]) -> None:
        """`home` is a mirror, written into a tree that has common/."""
        self.home = home
        common = TREE / "common"
        folders = [f for f in sorted(common.glob("*/")) if f.name not in ("compat", "runner")]
        self._flags = [*_LENIENT, *(f"-Wno-error={name}" for name in _OLD_C), *flags]
        self._flags += [f"-I{folder}" for folder in (common, *folders)]
        self._portable: dict[str, Unit] = {}
        self._settled: dict[
            tuple[str, str], Unit
        ] = {}  # for an architecture, whatever its features
        self._live: dict[tuple[str, object], str] = {}

    def text(self, place: str) -> str:
        return (self.home / place).read_text(errors="replace")

    def _run(self, place: str, target: Processor, *options: str) -> process.Finished:
        is_m4 = target.arch == compilers.ARMV7EM
        compiler = compilers.resolve("zig", target.arch, "m4" if is_m4 else "static")
        command = [*shlex.split(compiler.variables["CC"]), *target.flags, *self._flags]
        command += [f"-I{Path(place).parent}"] if not place.endswith(".c") else []
        done = process.run([*command, *options, place], TIMEOUT, cwd=self.home)
        if done.status < 0:  # which says nothing of the file, and must not be remembered
            cause = f"took over {TIMEOUT} s" if done.timed_out else "was killed"
            raise BuildError(f"compiling {Path(place).name} {cause}", "try again, or EXCLUDE it")
        return done

    def preprocessed(self, place: str, target: Processor, *options: str) -> tuple[str, str]:
        """The lines that come from the mirror, and any errors."""
        if place.endswith(".s"):
            return self.text(place), ""
        done = self._run(place, target, "-E", *options)
        _, *pieces = _MARKER.split(done.text)
        files = zip(pieces[::2], pieces[1::2], strict=True)
        text = "".join(lines for name, lines in files if not name.startswith(("/", "<")))
        return text, done.messages if done.status else ""

    def live_text(self, units: Iterable[Unit], target: Processor) -> str:
        """What the compiler sees of them, with intrinsics still under their own names."""

        def live(unit: Unit) -> str:
            key = unit.place, target if self._shows(unit, processor.tests_features) else target.arch
            if key not in self._live:
                options = ["-fdirectives-only"] if unit.place.endswith(".c") else []
                texts = [self.preprocessed(unit.place, target, *options)[0]]
                texts += [self.text(name) for name in unit.reads if name.endswith((".i", ".inc"))]
                self._live[key] = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", " ", "\n".join(texts))
            return self._live[key]

        particular = [unit for unit in units if unit.place not in self._portable]
        return "\n".join(text for _, text in process.parallel(live, particular))

    def units(self, places: Sequence[str], target: Processor) -> list[Unit]:
        """A file is not compiled again for a change of processor that it takes no notice of."""
        known = {place: self._settled.get((place, target.arch)) for place in places}
        units = self._portable | {place: unit for place, unit in known.items() if unit}
        new = [place for place in places if place not in units]
        for place, unit in process.parallel(lambda place: self._compile(place, target), new):
            units[place] = unit
            if place.endswith(".c") and not self._shows(unit, processor.may_matter_to):
                self._portable[place] = unit
            elif not unit.errors and not self._shows(unit, processor.tests_features):
                self._settled[place, target.arch] = unit
        return [units[place] for place in places]

    def _shows(self, unit: Unit, sign: Callable[[str], bool]) -> bool:
        return any(sign(self.text(place)) for place in unit.reads)

    def _compile(self, place: str, target: Processor) -> Unit:
        output = self.home / f"{place}.trial.o"
        done = self._run(place, target, "-H", "-c", "-o", str(output))
        names = re.findall(r"(?m)^\.+ (.*)", done.messages)
        if not place.endswith(".c"):
            included = re.findall(r'\.include\s+"(.*)"', self.text(place))
            names += [str(Path(place).parent / name) for name in included]
        reads = frozenset([place, *self._in_mirror(names)])
        if done.status:
            errors = re.sub(r"(?m)^\.+ .*\n", "", done.messages)
            return Unit(place, reads, *self._guess_symbols(place, target), errors)
        return Unit(place, reads, *_symbols(output.read_bytes()))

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


def _symbols(content: bytes) -> tuple[frozenset[str], frozenset[str]]:
    """Those that an object defines for others, and those that it asks for."""
    from elftools.elf.elffile import ELFFile  # slow to import
    from elftools.elf.sections import SymbolTableSection

    table = ELFFile(io.BytesIO(content)).get_section_by_name(".symtab")
    symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else []
    defines: set[str] = set()
    uses: set[str] = set()
    for symbol in symbols:
        if symbol["st_info"]["bind"] != "STB_LOCAL":
            (uses if symbol["st_shndx"] == "SHN_UNDEF" else defines).add(symbol.name)
    return frozenset(defines), frozenset(uses)
