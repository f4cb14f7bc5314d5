"""Reads a SUPERCOP tree, and picks an implementation of a primitive for each tier of processor.

SUPERCOP times them all and keeps the fastest. This goes by their names, so that a build replays.
"""

import re
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from kemrig.variants.dropin import inclusion, processor
from kemrig.variants.dropin.text import read

# Fastest first. Any other name comes after these, jumpdivsteps among them: see docs/layouts.md.
_PREFERRED = (
    *("2026avx2", "faster", "avx2", "avx", "avx2use*", "blocksplusavx"),
    *("*/aesenc-int", "256x4x2", "neon", "aarch64", "*avx*"),
    *("little", "bits64", "portable4", "portable*", "useint*", "usexof", "unrollround"),
    *("oncore64bits", "optimized1600lcufull", "wflip", "inplace", "64x4", "simpler", "ref*"),
)
_ABI = {"avx2": "amd64", "aarch64": "aarch64"}
_ARCH = {"avx2": "x86_64", "aarch64": "aarch64"}
_BEYOND_EVERY_TIER = re.compile(
    r"_mm512_|zmm\d|_mm256_aes|_mm_sha|_mm_roti|clmul|\bv?(?:aeseq?[_\s]|sha256h|sha512h|eor3)"
)
_OUTSIDE_LIBRARY = re.compile(r"openssl/|libkeccak|gmp\.h|sodium|s2n-bignum")
_PRIMITIVE_HEADER = re.compile(
    r"(crypto_(?:core|decode|encode|hash|hashblocks|sort|stream|verify|xof))_(\w+?)"
    r"(?:_publicinputs)?\.h"
)


@dataclass(frozen=True, order=True)
class Primitive:
    operation: str  # crypto_core
    name: str  # multsntrup761

    def __str__(self) -> str:
        return f"{self.operation}_{self.name}"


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
    def code(self) -> str:
        return "\n".join(map(read, self.files))

    @cached_property
    def headers(self) -> set[str]:
        """Those that it leaves to the harness."""
        names = {name for file in self.files for name in inclusion.names_in(file.read_bytes())}
        return {name for name in names if not (self.directory / name).is_file()}

    @property
    def needs(self) -> list[Primitive]:
        matches = filter(None, map(_PRIMITIVE_HEADER.fullmatch, self.headers))
        return sorted({Primitive(match[1], match[2]) for match in matches})

    @property
    def promises_constant_time(self) -> bool:
        return all((self.directory / f"goal-const{x}").exists() for x in ("branch", "index"))

    @property
    def is_self_contained(self) -> bool:
        """Whether it is C and assembly that needs nothing from outside the tree."""
        other_languages = [*self.directory.glob("*.cpp"), *self.directory.glob("*.cc")]
        is_whole = self.sources and all(source.is_file() for source in self.sources)
        if other_languages or not is_whole or (self.directory / "Cargo.toml").exists():
            return False
        return not any(map(_OUTSIDE_LIBRARY.search, self.headers))

    @cached_property
    def tiers(self) -> list[str]:
        """Those that it is written for; none if it is portable or for another processor."""
        listing = self.directory / "architectures"
        if listing.is_file():
            return [tier for tier, abi in _ABI.items() if abi in read(listing).split()]
        signs = {"avx2": "intrin.h", "aarch64": "arm_neon.h"}
        return [
            tier
            for tier, arch in _ARCH.items()
            if processor.has_vector_code(self.code, arch) or signs[tier] in " ".join(self.headers)
        ]

    @property
    def is_portable(self) -> bool:
        is_c = all(source.suffix == ".c" for source in self.sources)
        return is_c and not self.tiers and not (self.directory / "architectures").exists()

    @property
    def architectures(self) -> list[str]:
        return [_ARCH[tier] for tier in self.tiers]

    def runs_in(self, tier: str) -> bool:
        return self.is_portable or (tier in self.tiers and not _BEYOND_EVERY_TIER.search(self.code))


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._ranked: dict[Primitive, list[Implementation]] = {}

    def home_of(self, primitive: Primitive) -> Path:
        return self.root / primitive.operation / primitive.name

    def name_of(self, primitive: Primitive, implementation: Implementation) -> str:
        return implementation.directory.relative_to(self.home_of(primitive)).as_posix()

    def namespace_of(self, code: Implementation) -> str:
        """The one that SUPERCOP gives it, which some assembly spells out."""
        goal = "constbranchindex" if code.promises_constant_time else "timingleaks"
        return re.sub(r"\W", "_", f"{code.directory.relative_to(self.root)}_{goal}", flags=re.ASCII)

    def implementations(self, primitive: Primitive) -> list[Implementation]:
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
