"""Puts questions about a recipe's files to the compiler, and remembers the answers."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kemrig.building.symbols import Symbols
from kemrig.core import process
from kemrig.variants.dropin import answers, interface, staging
from kemrig.variants.dropin.processor import ARCHITECTURES, Processor
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.trial import Trial

PlaceOf = Callable[[Path], str]  # the name by which a trial knows one of the user's files


def ask(
    recipe: Recipe, request: Request, question: object, answer: Callable[[Trial, PlaceOf], Any]
) -> Any:
    """`question` holds all else that the answer depends on. The answer must fit in JSON."""
    mirror, flags = staging.stage_for_trial(recipe, request.primitive)
    flags = flags.after(request.macro_flags)

    def in_mirror(home: Path) -> Any:
        return answer(Trial(home, flags, request.compilers), lambda file: str(mirror.place(file)))

    asked = (question, flags, request.compilers, recipe.arch, recipe.needs)
    return answers.remembered(mirror, asked, request.cache, in_mirror)


def processors(recipe: Recipe) -> list[Processor]:
    return [Processor(arch, frozenset(recipe.needs)) for arch in recipe.arch or ARCHITECTURES]


def sound_on(source: Path, recipe: Recipe, request: Request) -> set[str]:
    """The architectures for which it compiles, with every function declared as it is called."""

    def answer(trial: Trial, place_of: PlaceOf) -> list[str]:
        return [each.arch for each in processors(recipe) if trial.is_sound(place_of(source), each)]

    return set(ask(recipe, request, ("sound", source), answer))


def headers_read(sources: Sequence[Path], recipe: Recipe, request: Request) -> set[Path]:
    """Those of the recipe's `files` that the sources include, on any of its processors."""

    def answer(trial: Trial, place_of: PlaceOf) -> list[str]:
        cases = itertools.product(map(place_of, sources), processors(recipe))
        found = process.parallel(lambda case: trial.reads(*case), cases)
        places = {place for _, reads in found for place in reads}
        return [str(file) for file in recipe.files if place_of(file) in places]

    return set(map(Path, ask(recipe, request, ("read", sources, recipe.files), answer)))


def symbols(sources: Sequence[Path], recipe: Recipe, request: Request) -> Symbols:
    """Of the sources taken together, on the first of the recipe's processors."""

    def answer(trial: Trial, place_of: PlaceOf) -> list[list[str]]:
        units = trial.units(list(map(place_of, sources)), processors(recipe)[0])
        defines = {name for unit in units for name in unit.defines}
        return [sorted(defines), sorted({name for unit in units for name in unit.uses} - defines)]

    return Symbols(*map(frozenset, ask(recipe, request, ("symbols", sources), answer)))


def functions_defined(api: Path, recipe: Recipe, request: Request) -> dict[str, str]:
    """Those of the primitive's that the header declares and the recipe's own sources define."""
    primitive = request.primitive

    def answer(trial: Trial, place_of: PlaceOf) -> str:
        probe = interface.probe([place_of(api)], primitive)
        return trial.preprocessed_text(probe, processors(recipe)[0])[0]

    code = ask(recipe, request, ("declared", api, primitive.name), answer)
    symbol_of, defined = (
        interface.expanded_in(code),
        symbols(recipe.sources, recipe, request).defines,
    )
    declared = interface.functions_in(code, primitive)
    return {key: name for key, name in declared.items() if symbol_of.get(name, name) in defined}
