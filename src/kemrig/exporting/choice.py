"""An export of several variants: the order in which it tries them, and what it forwards."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kemrig.core.errors import UsageError
from kemrig.exporting import targets
from kemrig.exporting.parts import Part
from kemrig.exporting.targets import Target
from kemrig.variants.catalog import Catalog
from kemrig.variants.finding import Entry

_KEM = """
int @PREFIX@crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int @PREFIX@crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int @PREFIX@crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
"""
_PROTOTYPE = re.compile(r"^(\w+) @PREFIX@(\w+)\(([^)]*)\);", re.MULTILINE)


@dataclass(frozen=True)
class Function:
    result: str
    name: str
    parameters: str

    @property
    def field(self) -> str:
        """Its name in the table of variants."""
        return self.name.removeprefix("crypto_kem_")

    @property
    def arguments(self) -> str:
        return ", ".join(re.findall(r"(\w+)(?:\[\w*\])?(?:,|$)", self.parameters))


def targets_in_order(
    catalog: Catalog, entries: Sequence[Entry], wanted: Iterable[str]
) -> list[Target]:
    """The most demanding comes first, and the last runs everywhere."""
    if all(catalog.describe(entry).facts["ARCH"] for entry in entries):
        entries = [*entries, _portable(catalog, entries[0].scheme)]
    for entry in entries:
        targets.require_exportable(catalog, entry)
    extensions = targets.known_extensions(wanted)
    targets.require_use(catalog, entries, extensions)

    found: list[Target] = []
    for entry in entries:
        # A processor with SHA-3 nearly always has AES, and many have only AES.
        rungs = (extensions[:count] for count in range(len(extensions) + 1))
        ladder = [targets.extended(catalog, entry, rung) for rung in rungs]
        found += {target.name: target for target in ladder}.values()
    found.sort(key=lambda target: (not target.arch, -len(target.features)))
    _require_distinct(found)
    return found


def _portable(catalog: Catalog, scheme: str) -> Entry:
    entry = catalog.reference(scheme)
    if not entry or catalog.describe(entry).facts["ARCH"]:
        raise UsageError(
            "none of those variants runs on every processor", f"add a portable variant of {scheme}"
        )
    return entry


def _require_distinct(found: list[Target]) -> None:
    seen: dict[tuple[str, frozenset[str]], Target] = {}
    for target in found:
        if target.arch not in ("", "x86_64", "aarch64"):
            raise UsageError(
                f"{target.variant} is for {target.arch}, which has no choice at run time",
                "export it alone",
            )
        other = seen.setdefault((target.arch, frozenset(target.features)), target)
        if other is not target:
            raise UsageError(
                f"{other.name} and {target.name} run on the same processors, "
                "so one would never be chosen",
                "name one of them",
            )
    if len({target.c_name for target in found}) < len(found):
        raise UsageError("two of those variants have the same name in C", "rename one")


def common(parts: Sequence[Part]) -> list[str]:
    """The declarations that every part has, so that they work whichever is chosen."""
    return [text for text in parts[0].declarations if all(text in p.declarations for p in parts)]


def functions(parts: Sequence[Part]) -> list[Function]:
    prototypes = _PROTOTYPE.findall("\n".join([_KEM, *common(parts)]))
    return [Function(result, name, " ".join(text.split())) for result, name, text in prototypes]
