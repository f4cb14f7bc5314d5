"""Stages other people's code, so that the shared Makefile builds it unchanged.

A layout recognises a path and returns a Recipe; `stage` turns that into a mirror and its Makefile.
"""

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import layouts, terms
from kemrig.variants.dropin.mirror import Mirror
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.staging import stage

__all__ = ["Request", "mirror_of"]


def mirror_of(request: Request) -> Mirror:
    """Its files, with a Makefile and headers for them."""
    try:
        return stage(terms.settled(layouts.recipe_for(request), request), request.family)
    except OSError as error:
        raise BuildError(f"cannot read {error.filename}: {error.strerror}") from None
