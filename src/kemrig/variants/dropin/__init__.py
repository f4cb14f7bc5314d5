"""Stages other people's directories, so that the shared Makefile builds them unchanged."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import hashing, interface, provided
from kemrig.variants.dropin.hints import MakeFiles, meta_beside
from kemrig.variants.dropin.mirror import Mirror
from kemrig.variants.dropin.processor import processor_of
from kemrig.variants.dropin.provided import RUNNER_FUNCTIONS, Provided
from kemrig.variants.dropin.survey import Survey

# What a family says about a scheme, as opposed to its own code.
_INHERITED = (
    *("TYPES", "HEADLINE_KERNEL", "SLOW_KERNELS"),
    *("CT_BOUNDARIES", "WORDWISE_LENGTH", "SCHEME_TRAITS", "KAT_SIZES"),
)
_COMMON = Path("../../../common")  # from a directory in the build tree

# For code that serves several parameter sets: the macro, and its value in each scheme.
_PARAMETERS = {
    "KYBER_K": {r"(kyber|ml-?kem-?)512.*": 2, r"(kyber|ml-?kem-?)768.*": 3, r".*1024.*": 4},
    "KYBER_90S": {r"kyber.*90s": 1},
    "SABER_L": {"lightsaber": 2, "saber": 3, "firesaber": 4},
}


def mirror_of(directory: Path, scheme: str, family: Mapping[str, str]) -> Mirror:
    """Its files, with a Makefile and headers for them. `family` describes our reference."""
    try:
        return _Recipe(directory.resolve(), scheme, family).mirror
    except OSError as error:
        raise BuildError(f"cannot read {error.filename}: {error.strerror}") from None


class _Recipe:
    def __init__(self, directory: Path, scheme: str, family: Mapping[str, str]) -> None:
        parameters = {
            macro: value
            for macro, values in _PARAMETERS.items()
            for pattern, value in values.items()
            if re.fullmatch(pattern, scheme)
        }
        survey = self.survey = Survey(directory, MakeFiles(directory), [*parameters, "PQM4"])
        config = [path for path in [directory / "config.mk"] if path.is_file()]
        self.mirror = Mirror([*survey.own, *survey.reached, *config])
        self.settings: dict[str, list[str]] = {}

        self._set("DEFINES", (d for d in survey.make.defines if not self._sets(d, parameters)))
        self._set("DEFINES", (f"-D{m}={v}" for m, v in parameters.items() if self._is_open(m)))
        self._set("CONFIG", map(self.mirror.place, config))
        self._set("OWN_INCLUDES", [self.mirror.place(directory)])
        self._sources()
        self._headers()
        self._facts(family)
        lines = [f"{key} := {' '.join(words)}\n" for key, words in self.settings.items()]
        self.mirror.entries[Path("Makefile")] = "".join(lines) + "include $(KEMRIG)/mk/dropin.mk\n"

    def _set(self, variable: str, words: Iterable[object]) -> None:
        known = self.settings.get(variable, [])
        self.settings[variable] = list(dict.fromkeys([*known, *map(str, words)]))

    @staticmethod
    def _sets(flag: str, macros: Iterable[str]) -> bool:
        return flag[2:].partition("=")[0] in macros

    def _is_open(self, macro: str) -> bool:
        """Whether the code leaves a macro to whoever builds it."""
        asks = self.survey.mentions(rf"(ifndef|defined)[\s(]*{macro}\b")
        return asks or not self.survey.mentions(rf"define\s+{macro}\b")

    def _sources(self) -> None:
        if not self.survey.sources:
            raise BuildError(
                f"{self.survey.directory} has no source of a KEM",
                "add the files that define crypto_kem_keypair, crypto_kem_enc and crypto_kem_dec",
            )
        for source in self.survey.sources:
            place = self.mirror.place(source.path)
            self._set("OWN_SOURCES", [place])
            if source.exports & RUNNER_FUNCTIONS:
                self._set("YIELDING", [place])
            if source.is_assembly:  # .include looks only along the include path
                self._set("OWN_INCLUDES", [place.parent])
            elif text := hashing.marked(source):
                self.mirror.entries[place.with_suffix(".marked.c")] = text
                self._set("OWN_HASHES", [place])

    def _headers(self) -> None:
        survey, entries = self.survey, self.mirror.entries
        for name, found in survey.searched.items():
            if name == "fips202.h" and isinstance(found, Provided) and self._is_crystals():
                found = provided.CRYSTALS_FIPS202
            self._forward(Path("include", name), found)
        for path in survey.own:
            if path.name in provided.IMPOSED and path.stem not in survey.exports:
                self._forward(self.mirror.place(path), provided.HEADERS[path.name])
        schemes = [name for name in survey.missing if re.fullmatch(r"crypto_kem_\w+\.h", name)]
        for name in schemes:
            entries[Path("include", name)] = interface.supercop_scheme_header(name)

        symbol = provided.KECCAK_4X_SYMBOL
        if survey.mentions(symbol) and not any("times4" in s.path.name for s in survey.sources):
            self._link(provided.KECCAK_4X)
        namespaced = survey.mentions(r"\bCRYPTO_(SHARED_)?NAMESPACE|\bCRYPTO_ALIGN\b")
        namespaced &= self._is_open("CRYPTO_NAMESPACE")
        if schemes or namespaced or "crypto_kem.h" in survey.searched:
            self._set("SUPERCOP", [1])
        headers = [self.mirror.place(file.path) for file in interface.api_headers(survey)]
        entries[Path("runner/api.h")] = interface.runner_api(survey, headers)

    def _is_crystals(self) -> bool:
        """The two dialects of fips202.h give shake128_absorb different meanings."""
        return self.survey.mentions(r"\b(keccak_state|shake\d+_(absorb_once|init))\b") and not (
            self.survey.mentions(r"\bshake\d+(inc)?ctx\b")
        )

    def _forward(self, place: Path, found: Path | Provided) -> None:
        """Put a header at `place` that only includes another."""
        if ".." in place.parts:
            return
        if isinstance(found, Provided):
            self._link(found)
        target = self.mirror.place(found) if isinstance(found, Path) else _COMMON / found.header
        up = Path(*[os.pardir] * len(place.parent.parts))
        self.mirror.entries[place] = f'#include "{up / target}"\n'
        if isinstance(found, Path) and found.suffix != ".h":  # for an assembler's .include
            self.mirror.entries[place] = found

    def _link(self, ours: Provided) -> None:
        self._set("PRIMITIVE_SOURCES", ours.sources.split())
        self._set("PRIMITIVES", ours.slots.split())

    def _facts(self, family: Mapping[str, str]) -> None:
        meta = meta_beside(self.survey.directory)
        processor = processor_of(self.survey, meta.features)
        self._set("ARCH", processor.arch)
        self._set("NEEDS", processor.needs)
        self._set("PQCLEAN", [1] if self.survey.is_pqclean else [])
        for key, value in (meta.facts | {key: family.get(key, "") for key in _INHERITED}).items():
            self.settings[key] = value.split()
        kernels = family.get("KERNELS", "").split()
        self._set("REFERENCE_KERNELS", kernels)
        self._set("KERNELS", interface.exported_kernels(self.survey, kernels))
