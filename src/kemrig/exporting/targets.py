"""A variant together with the instructions that its export may use."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kemrig.building.compilers import ARMV7EM, m4_flags
from kemrig.core.errors import UsageError, require_known
from kemrig.core.values import Variant
from kemrig.variants.catalog import Catalog
from kemrig.variants.finding import Entry

# Armv8's optional extensions, as -march names them, and what each brings, as /proc/cpuinfo does.
EXTENSIONS = {"aes": ("aes",), "sha3": ("sha3", "sha512")}


@dataclass(frozen=True)
class Target:
    variant: Variant  # as Make describes it with those extensions
    extensions: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "+".join([self.variant.name, *self.extensions])

    @property
    def c_name(self) -> str:
        return c_name(self.name)

    @property
    def arch(self) -> str:
        """Empty for portable code."""
        return self.variant.facts["ARCH"]

    @property
    def is_bare_metal(self) -> bool:
        return self.arch == ARMV7EM

    @property
    def features(self) -> tuple[str, ...]:
        """What the processor must have: for x86 as the compiler names it, for Arm as Linux does."""
        if self.arch == "x86_64":
            return tuple(flag.removeprefix("-m") for flag in self.variant.words("NEEDED_FLAGS"))
        return _features(self.extensions)

    @property
    def march(self) -> str:
        """Of AArch64. Older compilers offer AES only as part of +crypto."""
        base = "armv8.2-a+sha3" if "sha3" in self.extensions else "armv8-a"
        return f"{base}+crypto" if "aes" in self.extensions else base

    @property
    def flags(self) -> str:
        """What a user compiles it with, if it is exported alone."""
        flags = ["-O3", *self.variant.words("NEEDED_FLAGS")]
        if self.is_bare_metal:
            flags.append(m4_flags())
        if self.extensions:
            flags.append(f"-march={self.march}")
        return " ".join(flags)


def c_name(text: str) -> str:
    return re.sub(r"\W", "_", text, flags=re.ASCII)


def only(catalog: Catalog, entry: Entry, wanted: Iterable[str]) -> Target:
    """The target of an export that holds this variant alone."""
    require_exportable(catalog, entry)
    extensions = known_extensions(wanted)
    require_use(catalog, [entry], extensions)
    return extended(catalog, entry, extensions)


def require_exportable(catalog: Catalog, entry: Entry) -> None:
    variant = catalog.describe(entry)
    if not variant.facts["RECIPE"]:
        raise UsageError(
            f"{variant} is a drop-in, with its own layout and licence",
            f"copy {variant.directory} instead",
        )


def known_extensions(wanted: Iterable[str]) -> tuple[str, ...]:
    brought_by = {feature: name for name, features in EXTENSIONS.items() for feature in features}
    words = [word for text in wanted for word in re.findall(r"[^\s,+]+", text.lower())]
    require_known("Armv8 extension", words, brought_by)
    return tuple(name for name in EXTENSIONS if name in map(brought_by.get, words))


def require_use(catalog: Catalog, entries: Sequence[Entry], extensions: Iterable[str]) -> None:
    for name in extensions:
        if not any(_uses(catalog, entry, name) for entry in entries):
            raise UsageError(
                f"there is no code for Armv8's {name} in {' or '.join(map(str, entries))}",
                "leave that extension out",
            )


def extended(catalog: Catalog, entry: Entry, extensions: Iterable[str]) -> Target:
    """With those of the extensions that it has code for."""
    used = tuple(name for name in extensions if _uses(catalog, entry, name))
    return Target(catalog.describe(entry, frozenset(_features(used))), used)


def _features(extensions: Iterable[str]) -> tuple[str, ...]:
    return tuple(feature for name in extensions for feature in EXTENSIONS[name])


def _uses(catalog: Catalog, entry: Entry, extension: str) -> bool:
    plain = catalog.describe(entry)
    if plain.facts["ARCH"] != "aarch64":
        return False
    other = catalog.describe(entry, frozenset(EXTENSIONS[extension]))
    return any(other.facts[key] != plain.facts[key] for key in ("KEM_SOURCES", "COMMON_SOURCES"))
