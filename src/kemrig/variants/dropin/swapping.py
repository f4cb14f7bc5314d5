"""Puts our hashes and ciphers in place of a drop-in's own, or PQClean's in place of ours."""

from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import Path

from kemrig.variants.dropin import asking, inclusion, provided
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request

# The headers whose namesake sources can give way to ours, and the dialects that we have of each.
_REPLACEABLE = {
    "fips202x2.h": (provided.HEADERS["fips202x2.h"],),  # first, since its source uses the next
    "fips202.h": provided.FIPS202_DIALECTS,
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


def on_ours(recipe: Recipe, request: Request) -> Recipe:
    """A header gives way, with its namesake source, if its users compile against ours."""
    reads = inclusion.possible_reads(recipe)
    files = sorted(set().union(*reads.values()) - set(recipe.replaced))
    for header in (file for name in _REPLACEABLE for file in files if file.name == name):
        source = header.with_suffix(".c")
        if source not in reads:
            continue
        defined = asking.symbols([source], recipe, request).defines
        if _has_an_operation(defined, recipe, request):
            continue
        users = [user for user in reads if user != source and header in reads[user]]
        for ours in _dialects_for(header, defined):
            changed = _with_ours(recipe, header, ours)
            if _still_compile(users, recipe, changed, request):
                recipe = changed
                del reads[source]
                break
    return recipe


def _has_an_operation(defined: Set[str], recipe: Recipe, request: Request) -> bool:
    usual = (function.name for function in request.primitive.c_functions.values())
    names = (*usual, *recipe.functions.values())
    return any(symbol.endswith(names) for symbol in defined)


def _dialects_for(header: Path, defined: Set[str]) -> list[Provided]:
    """An absorb that no finalize can follow must pad, though its callers would compile without."""
    can_finalize = any(symbol.endswith(("_finalize", "_absorb_once")) for symbol in defined)
    dialects = _REPLACEABLE[header.name]
    return [ours for ours in dialects if can_finalize or ours != provided.CRYSTALS_FIPS202]


def _with_ours(recipe: Recipe, header: Path, ours: Provided) -> Recipe:
    gone = header.with_suffix(".c")
    return replace(
        recipe,
        sources=[source for source in recipe.sources if source != gone],
        parts=[replace(p, sources=[s for s in p.sources if s != gone]) for p in recipe.parts],
        replaced={**recipe.replaced, header: ours},
    )


def _still_compile(users: list[Path], before: Recipe, after: Recipe, request: Request) -> bool:
    """Each must, on some processor and on every one where it did before."""
    for user in users:
        now = asking.sound_on(user, after, request)
        is_everywhere = len(now) == len(asking.processors(after))
        if not is_everywhere and not (now and now >= asking.sound_on(user, before, request)):
            return False
    return True


def _pqclean_common(path: Path) -> Path | None:
    """Of the checkout that holds crypto_kem/SCHEME/IMPLEMENTATION."""
    commons = (parent / "common" for parent in path.parents[2:3])
    return next((common for common in commons if (common / "fips202.c").is_file()), None)


def on_pqcleans(recipe: Recipe, path: Path) -> Recipe:
    """Unchanged, unless the path is in a PQClean checkout."""
    common = _pqclean_common(path)
    if not common:
        return recipe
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
