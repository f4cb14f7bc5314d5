"""Settles whose hashes and ciphers a drop-in runs on. docs/primitives.md has the rules."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from kemrig.core.workspace import TREE
from kemrig.variants.dropin import hashing, inclusion, provided
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.text import File, macros_in, read

# The headers whose namesake sources can give way to ours, and the dialects that we have of each.
_REPLACEABLE = {
    "fips202.h": (provided.HEADERS["fips202.h"], provided.CRYSTALS_FIPS202),
    "fips202x2.h": (provided.HEADERS["fips202x2.h"],),
    "sha2.h": (provided.HEADERS["sha2.h"],),
    "aes.h": (provided.HEADERS["aes.h"],),
}
# What stands in PQClean's common/ for each of ours: a header, and its sources.
_PQCLEAN_COMMON = {
    provided.HEADERS["fips202.h"]: ("fips202.h", "fips202.c"),
    provided.HEADERS["sha2.h"]: ("sha2.h", "sha2.c"),
    provided.HEADERS["aes.h"]: ("aes.h", "aes.c"),
    provided.HEADERS["fips202x2.h"]: ("keccak2x/fips202x2.h", "keccak2x/*.[cS]"),
    provided.KECCAK_4X: ("keccak4x/KeccakP-1600-times4-SnP.h", "keccak4x/*.c"),
}
_CODE = (".c", ".S", ".s", ".h", ".i", ".inc", ".macros")


def settled(recipe: Recipe, request: Request) -> Recipe:
    """Its `primitives` say what it has, which is not always what was asked for."""
    if recipe.primitives == "own":
        return recipe
    if request.primitives == "kemrig":
        recipe = _on_ours(recipe)
    elif request.primitives == "own" and (common := _pqclean_common(request.path)):
        recipe = _on_pqcleans(recipe, common)
    has_own = any(map(hashing.holds_a_primitive, _code_of(recipe).values()))
    return replace(recipe, primitives="own" if has_own else "kemrig")


def _code_of(recipe: Recipe) -> dict[Path, File]:
    """The sources, and what they include. A header that is replaced is left out."""
    parts = (recipe, *recipe.parts)
    folders = [folder for part in parts for folder in part.includes]
    roots = [source for part in parts for source in part.sources]
    roots += [file for part in parts for file in part.supplied.values() if isinstance(file, Path)]
    paths = inclusion.closure(roots, folders) - set(recipe.replaced)
    paths = {path for path in paths if path.suffix in _CODE}
    macros = {text.partition("=")[0] for part in parts for text in part.definitions}
    macros = macros.union(*(macros_in(read(path)) for path in paths))
    return {path: File(path, macros) for path in sorted(paths)}


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _offered_by(ours: Provided) -> set[str]:
    """Every name in our header. One of them declares its functions by pasting."""
    text = "".join(map(read, inclusion.closure([TREE / "common" / ours.header], [])))
    pasted = re.findall(r"shake##(\w+)", text)
    return _words([text]) | {f"shake{bits}{rest}" for bits in (128, 256) for rest in pasted}


def _declared_in(header: File) -> set[str]:
    """Its functions, macros, arrays and types."""
    pattern = r"#\s*define\s+(\w+)|(\w+)\s*[(\[]|\}\s*(\w+)\s*;|typedef[^{;]*?(\w+)\s*;"
    return {name for names in re.findall(pattern, header.live) for name in names if name}


def _on_ours(recipe: Recipe) -> Recipe:
    """A header gives way if ours has all that the other files take from it."""
    code = _code_of(recipe)
    going: dict[Path, Provided] = {}
    for header in (path for path in code if path.name in _REPLACEABLE):
        source = header.with_suffix(".c")
        if source not in code or "crypto_kem" in code[source].live:
            continue
        others = [file for path, file in code.items() if path not in (header, source)]
        taken = _declared_in(code[header]) & _words(file.live for file in others)
        inside = r"(?:\.|->)\s*(?:s|pos|ctx|sk_exp)\b"  # their contexts' members, which ours lack
        users = [file for file in others if header.name in file.includes]
        if any(re.search(inside, file.live) and not _has_its_own_state(file) for file in users):
            continue
        taken -= {"sizeof", "defined", "__attribute__", "aligned"}
        for ours in _REPLACEABLE[header.name]:
            if taken <= _offered_by(ours):
                going[header] = ours
                break
    gone = {header.with_suffix(".c") for header in going}
    return replace(
        recipe,
        sources=[source for source in recipe.sources if source not in gone],
        parts=[replace(p, sources=[s for s in p.sources if s not in gone]) for p in recipe.parts],
        replaced={**recipe.replaced, **going},
    )


def _has_its_own_state(file: File) -> bool:
    """A sponge for several messages takes only the rates from fips202.h."""
    return bool(re.search(r"x[24]", file.path.stem))


def _pqclean_common(path: Path) -> Path | None:
    """Of the checkout that holds crypto_kem/SCHEME/IMPLEMENTATION."""
    commons = (parent / "common" for parent in path.parents[2:3])
    return next((common for common in commons if (common / "fips202.c").is_file()), None)


def _on_pqcleans(recipe: Recipe, common: Path) -> Recipe:
    theirs: Mapping[object, tuple[str, str]] = {
        ours: files for ours, files in _PQCLEAN_COMMON.items() if (common / files[0]).is_file()
    }
    used = [ours for ours in (*recipe.supplied.values(), *recipe.linked) if ours in theirs]
    sources = {source for ours in used for source in common.glob(theirs[ours][1])}
    return replace(
        recipe,
        sources=[*recipe.sources, *sorted(sources - set(recipe.sources))],
        supplied={
            name: common / theirs[content][0] if content in theirs else content
            for name, content in recipe.supplied.items()
        },
        linked=[ours for ours in recipe.linked if ours not in theirs],
    )
