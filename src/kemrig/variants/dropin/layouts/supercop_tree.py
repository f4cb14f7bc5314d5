"""A SUPERCOP tree: its primitives, and their implementations in order of preference."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from kemrig.variants.dropin import inclusion
from kemrig.variants.dropin.text import read

# Fastest first. Any other name comes after these, jumpdivsteps among them: see docs/layouts.md.
_PREFERRED = (
    *("2026avx2", "faster", "avx2", "avx", "avx2use*", "blocksplusavx"),
    *("*/aesenc-int", "256x4x2", "neon", "aarch64", "*avx*"),
    *("little", "bits64", "portable4", "portable*", "useint*", "usexof", "unrollround"),
    *("oncore64bits", "optimized1600lcufull", "wflip", "inplace", "64x4", "simpler", "ref*"),
)
_ABI = {"avx2": "amd64", "aarch64": "aarch64"}
_PRIMITIVE_HEADER = re.compile(
    r"(crypto_(?:core|decode|encode|hash|hashblocks|sort|stream|verify|xof))_(\w+?)"
    r"(?:_publicinputs)?\.h"
)


@dataclass(frozen=True, order=True)
class Subroutine:
    """What SUPERCOP calls a primitive, when another implementation uses it."""

    operation: str  # crypto_core
    name: str  # multsntrup761

    def __str__(self) -> str:
        return f"{self.operation}_{self.name}"

    @classmethod
    def behind(cls, headers: Iterable[str]) -> list["Subroutine"]:
        """Those that these headers declare."""
        matches = filter(None, map(_PRIMITIVE_HEADER.fullmatch, headers))
        return sorted({cls(match[1], match[2]) for match in matches})


@dataclass(frozen=True)
class Implementation:
    directory: Path

    @cached_property
    def sources(self) -> list[Path]:
        return sorted(self.directory.glob("*.[cSs]"))

    @cached_property
    def files(self) -> list[Path]:
        return sorted(inclusion.closure(self.sources, [self.directory]))

    @cached_property
    def headers(self) -> set[str]:
        """Those that it leaves to the harness, under any #if. Each gets a header, and the
        compiler then tells which are read, and so which primitives are built."""
        names = {name for file in self.files for name in inclusion.names_in(file.read_bytes())}
        return {name for name in names if not (self.directory / name).is_file()}

    @property
    def promises_constant_time(self) -> bool:
        return all((self.directory / f"goal-const{x}").exists() for x in ("branch", "index"))

    def is_offered_for(self, tier: str) -> bool:
        """By its files' names, and its `architectures`. A partial checkout has broken links."""
        if not self.sources or not all(source.is_file() for source in self.sources):
            return False
        listing = self.directory / "architectures"
        if listing.is_file():
            return _ABI.get(tier) in read(listing).split()
        return tier != "portable" or all(source.suffix == ".c" for source in self.sources)


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._ranked: dict[Subroutine, list[Implementation]] = {}

    def home_of(self, primitive: Subroutine) -> Path:
        return self.root / primitive.operation / primitive.name

    def name_of(self, primitive: Subroutine, implementation: Implementation) -> str:
        return implementation.directory.relative_to(self.home_of(primitive)).as_posix()

    def namespace_of(self, code: Implementation) -> str:
        """The one that SUPERCOP gives it, which some assembly spells out."""
        goal = "constbranchindex" if code.promises_constant_time else "timingleaks"
        return re.sub(r"\W", "_", f"{code.directory.relative_to(self.root)}_{goal}", flags=re.ASCII)

    def implementations(self, primitive: Subroutine) -> list[Implementation]:
        """Fastest first. If any promises constant time, the others are left out."""
        if primitive not in self._ranked:
            found = [Implementation(api.parent) for api in self.home_of(primitive).rglob("api.h")]
            found = [each for each in found if each.promises_constant_time] or found
            found.sort(key=lambda each: _rank(self.name_of(primitive, each)))
            self._ranked[primitive] = found
        return self._ranked[primitive]


def _rank(name: str) -> tuple[int, str]:
    places = (place for place, pattern in enumerate(_PREFERRED) if fnmatch(name, pattern))
    return next(places, len(_PREFERRED)), name
