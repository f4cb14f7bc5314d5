"""Turns a recipe into a mirror of its files, with a Makefile that includes mk/dropin.mk."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from kemrig.primitives import DEFAULT
from kemrig.primitives.primitive import Primitive
from kemrig.variants.dropin import inclusion, interface
from kemrig.variants.dropin.mirror import Mirror
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Part, Recipe
from kemrig.variants.dropin.trial import Flags

# What a family says about a scheme, as opposed to its own code.
_INHERITED = (
    *("TYPES", "HEADLINE_KERNEL", "SLOW_KERNELS"),
    *("CT_BOUNDARIES", "WORDWISE_LENGTH", "SCHEME_TRAITS", "KAT_SIZES"),
)
_COMMON = Path("../../../common")  # from a directory in the build tree
_PLAIN_DEFINITION = re.compile(r"\w+(=[\w.+-]*)?", re.ASCII)


def stage(recipe: Recipe, family: Mapping[str, str], primitive: Primitive = DEFAULT) -> Mirror:
    """`family` describes our reference for the scheme."""
    return _Stage(recipe, family, primitive).mirror


def stage_for_trial(recipe: Recipe, primitive: Primitive) -> tuple[Mirror, Flags]:
    """A mirror, and the flags for a compiler that runs in it."""
    files = [*recipe.files, *recipe.sources]
    bare = replace(recipe, sources=(), files=files, libraries=(), flags=())
    staged = _Stage(bare, {}, primitive)
    settings = {
        key.replace("$(HERE)", ""): [word.replace("$(HERE)", "") for word in words]
        for key, words in staged.settings.items()
    }
    folders = [*settings["OWN_INCLUDES"], "include"]
    common = [*settings["DEFINES"], *recipe.flags, *(f"-I{folder}" for folder in folders)]
    of_parts = {place: settings[f"FLAGS_OF_{place}"] for place in settings["OWN_SOURCES"]}
    return staged.mirror, Flags(common, of_parts)


def _as_text(value: str) -> str:
    """So that Make reads back what was written, on one line."""
    escaped = " ".join(value.split()).replace("$", "$$").replace("\\", "$(BACKSLASH)")
    return escaped.replace("#", "\\#")


def _here(place: Path) -> str:
    return f"$(HERE){place}"


class _Stage:
    def __init__(self, recipe: Recipe, family: Mapping[str, str], primitive: Primitive) -> None:
        self.recipe = recipe
        folders = [folder for part in (recipe, *recipe.parts) for folder in part.includes]
        self.files = inclusion.files_of(recipe)
        self.mirror = Mirror(self.files, folders)
        self.settings: dict[str, list[str]] = {}

        self._set("DEFINES", self._flags(recipe, Path("include")))
        self._set("OWN_INCLUDES", map(self.mirror.place, recipe.includes))
        self._sources(recipe, Path("include"), [])
        for number, part in enumerate(recipe.parts):
            home = Path(f"part{number}")
            paths = [*map(self.mirror.place, part.includes), home]
            self._sources(part, home, [*(f"-I{_here(p)}" for p in paths), *self._flags(part, home)])
        for path, header in recipe.replaced.items():
            self._supply(self.mirror.place(path), header)
        self._libraries()
        self._rename_in_assembly()
        self._facts(family)
        headers = [self._name_of(header) for header in recipe.api]
        self.mirror.entries[Path("runner/api.h")] = interface.runner_api(recipe, headers, primitive)
        self.mirror.entries[Path("Makefile")] = self._makefile()

    def _set(self, variable: str, words: Iterable[object]) -> None:
        self.settings.setdefault(variable, []).extend(map(str, words))

    def _name_of(self, header: Path | str) -> str:
        """As a file in one of the mirror's top directories includes it."""
        return f"../{self.mirror.place(header)}" if isinstance(header, Path) else header

    def _flags(self, part: Part, home: Path) -> list[str]:
        """Definitions that a command line would mangle go into a header."""
        flags = [f"-D{text}" for text in part.definitions if _PLAIN_DEFINITION.fullmatch(text)]
        others = [text for text in part.definitions if not _PLAIN_DEFINITION.fullmatch(text)]
        lines = [f"#define {text.replace('=', ' ', 1)}\n" for text in others]
        lines += [f"#include <{self._name_of(header)}>\n" for header in part.forced_includes]
        if lines:
            self.mirror.entries[home / "kemrig_forced.h"] = "".join(lines)
            flags += ["-include", _here(home / "kemrig_forced.h")]
        return [*flags, *map(_as_text, part.flags)]

    def _sources(self, part: Part, home: Path, flags: list[str]) -> None:
        places = []
        for name, content in part.supplied.items():
            if ".." not in Path(name).parts:
                self._supply(home / name, content)
                if isinstance(content, str) and name.endswith((".c", ".S")):
                    places.append(home / name)
        for source in part.sources:
            place = self.mirror.place(source)
            if str(place) in self.settings.get("OWN_SOURCES", []):  # another part has it too
                place = place.with_stem(f"{place.stem}-{home}")
                self.mirror.entries[place] = source
            places.append(place)
            for arch in self.recipe.only_on.get(source, ()):
                self._set("PARTICULAR", [place])
                self._set(f"SOURCES_FOR_{arch}", [place])
            if source in self.recipe.yielding:
                self._set("YIELDING", [place])
            if source.suffix != ".c":  # .include looks only along the include path
                self._set("ASSEMBLY_INCLUDES", [place.parent])
        self._set("OWN_SOURCES", places)
        for tier in part.tiers:
            self._set("TIERED", places)
            self._set(f"SOURCES_IN_{tier}", places)
        for place in places:
            self._set(f"FLAGS_OF_{_here(place)}", flags)

    def _supply(self, place: Path, content: str | Path | Provided) -> None:
        """Someone's header is included, not linked, so that it finds the files beside it."""
        entries, up = self.mirror.entries, Path(*[os.pardir] * len(place.parent.parts))
        if isinstance(content, Provided):
            self._link(content)
            entries[place] = f'#include "{up / _COMMON / content.header}"\n'
        elif isinstance(content, Path) and content.suffix == ".h":
            entries[place] = f'#include "{up / self.mirror.place(content)}"\n'
        else:
            entries[place] = content

    def _link(self, ours: Provided) -> None:
        for variable, words in (("PRIMITIVE_SOURCES", ours.sources), ("PRIMITIVES", ours.slots)):
            known = self.settings.get(variable, [])
            self._set(variable, [word for word in words.split() if word not in known])

    def _rename_in_assembly(self) -> None:
        """Assembly calls a hash without including the header that gives ours a private name."""
        recipe = self.recipe
        headers = [*recipe.supplied.values(), *recipe.replaced.values(), *recipe.linked]
        ours = [header for header in headers if isinstance(header, Provided)]
        names = {old: new for header in ours for old, new in header.renamings().items()}
        flags = [f"-D{old}={new}" for old, new in names.items()]
        for source in (source for source in recipe.sources if source.suffix == ".S"):
            self._set(f"FLAGS_OF_{_here(self.mirror.place(source))}", flags)

    def _libraries(self) -> None:
        for ours in self.recipe.linked:
            self._link(ours)
        for library in self.recipe.libraries:
            if isinstance(library, Path):
                self._set("LDLIBS", [_here(self.mirror.place(library))])
            else:
                self._set("LDLIBS", [_as_text(library)])

    def _facts(self, family: Mapping[str, str]) -> None:
        recipe = self.recipe
        facts = {key: family.get(key, "") for key in _INHERITED} | {
            "REFERENCE_KERNELS": family.get("KERNELS", ""),
            "KERNELS": " ".join(recipe.kernels),
            "ARCH": " ".join(recipe.arch),
            "NEEDS": " ".join(recipe.needs),
            "VECTOR_ON": " ".join(recipe.vector_on),
            "WHOSE_PRIMITIVES": recipe.primitives,
            "NOTES": " | ".join(recipe.notes),
        }
        for key, value in (facts | dict(recipe.facts)).items():
            self._set(key, _as_text(value).split())
        self._set("DESCRIBED", ["WHOSE_PRIMITIVES", "VECTOR_ON", "NOTES", *recipe.facts])
        for makefile in recipe.makefiles:
            if isinstance(makefile, Path):
                self._set("CONFIG", [_here(self.mirror.place(makefile))])
            else:
                self._set("CONFIG", [f"$(KEMRIG)/mk/{makefile}"])
        if recipe.make_text:
            self.mirror.entries[Path("config.mk")] = recipe.make_text
            self._set("CONFIG", [_here(Path("config.mk"))])

    def _makefile(self) -> str:
        lines = ["HERE := $(dir $(firstword $(MAKEFILE_LIST)))", "BACKSLASH := \\$()"]
        lines += [f"{key} := {' '.join(words)}" for key, words in self.settings.items() if words]
        return "\n".join([*lines, "include $(KEMRIG)/mk/dropin.mk\n"])
