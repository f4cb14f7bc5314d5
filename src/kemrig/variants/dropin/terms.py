"""Tells whose hashes and ciphers a drop-in runs on. docs/primitives.md has the rules."""

import itertools
from dataclasses import replace
from pathlib import Path

from kemrig.variants.dropin import hashing, inclusion, swapping
from kemrig.variants.dropin.asking import PlaceOf, ask, processors
from kemrig.variants.dropin.processor import Processor
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.text import read
from kemrig.variants.dropin.trial import Trial


def settled(recipe: Recipe, request: Request) -> Recipe:
    """Its `primitives` say what it has, which is not always what was asked for."""
    if recipe.primitives == "own":
        return recipe
    if request.primitives == "kemrig":
        recipe = swapping.on_ours(recipe, request)
    elif request.primitives == "own":
        recipe = swapping.on_pqcleans(recipe, request.path)
    return replace(recipe, primitives="own" if _has_its_own(recipe, request) else "kemrig")


def _has_its_own(recipe: Recipe, request: Request) -> bool:
    """Whether a source that the KEM calls computes a hash or a cipher itself. The raw text only
    spares the compiler the sources that cannot."""
    reads = inclusion.possible_reads(recipe)
    showing = {f for f in set().union(*reads.values()) if hashing.shows_a_primitive(read(f))}
    suspects = [
        source
        for source, files in reads.items()
        if source not in recipe.spare and (hashing.is_named_for_one(source) or files & showing)
    ]
    if not suspects:
        return False

    def computes_one(trial: Trial, place: str, source: Path, target: Processor) -> bool:
        if target.arch not in recipe.only_on.get(source, [target.arch]):
            return False
        [unit] = trial.units([place], target)
        if reads[source] & showing and hashing.shows_a_primitive(trial.live_text_of(unit, target)):
            return True
        is_wrapper = not unit.errors and hashing.is_a_wrapper(unit.defines, unit.uses)
        return hashing.is_named_for_one(source) and not is_wrapper

    def answer(trial: Trial, place_of: PlaceOf) -> bool:
        cases = itertools.product(suspects, processors(recipe))
        return any(computes_one(trial, place_of(file), file, target) for file, target in cases)

    return bool(ask(recipe, request, ("own", suspects), answer))
