"""The way from a request to its mirror: the layout, the primitives, and then staging."""

import re

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import layouts, terms
from kemrig.variants.dropin.mirror import Mirror
from kemrig.variants.dropin.recipe import SEED_IS_PUBLIC
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.staging import stage


def mirror_of(request: Request) -> Mirror:
    """Its files, with a Makefile and headers for them."""
    try:
        recipe = terms.settled(layouts.recipe_for(request), request)
        return stage(recipe, request.family or _known_by_name(request.scheme), request.primitive)
    except OSError as error:
        raise BuildError(f"cannot read {error.filename}: {error.strerror}") from None


def _known_by_name(scheme: str) -> dict[str, str]:
    """Of a scheme that we lack, such as kyber768-90s: every Kyber samples its matrix alike."""
    is_kyber = re.search(r"kyber|ml.?kem", scheme, re.IGNORECASE)
    return {"SCHEME_TRAITS": SEED_IS_PUBLIC} if is_kyber else {}
