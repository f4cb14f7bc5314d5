"""The hashes and ciphers of a pqm4 or pqax checkout.

They have a mirror of their own, so that all the implementations share one set of objects.
"""

from collections.abc import Mapping
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import provided
from kemrig.variants.dropin.layouts.mupq_checkout import FETCH_SUBMODULES, MUPQ, Checkout
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.staging import stage

_RUNNERS = ("randombytes.h", "crypto_declassify.h", "hal.h")
# What --primitives kemrig replaces. We have no counterpart of the rest, such as aes-publicinputs.h.
_OURS = ("fips202.h", "fips202x2.h", "sha2.h", "aes.h")
_BEHIND_OURS = (
    *("fips202", "fips202x2", "keccakf1600", "sha2", "aes", "aes-encrypt", "aes-keyschedule"),
    *("crypto_hashblocks_sha512", "crypto_hashblocks_sha512_inner32"),
)


def ours_for(request: Request) -> dict[str, Provided]:
    """The headers of ours that stand in for the checkout's."""
    names = _RUNNERS + _OURS if request.primitives == "kemrig" else _RUNNERS
    return {name: provided.HEADERS[name] for name in names}


def staged(request: Request, checkout: Checkout, settings: Mapping[str, str]) -> dict[str, str]:
    """Writes the mirror, and returns the variables through which mk/mupq.mk builds it."""
    root = checkout.root
    sources = {
        "TARGET": [root / name for name in settings["SYMCRYPTO_SRC"].split()],
        "HOST": [root / name for name in settings["HOST_SYMCRYPTO_SRC"].split()],
    }
    includes = {
        "TARGET": [root / "common", root / MUPQ / "common"],
        "HOST": [root / MUPQ / "common"],
    }
    for source in sources["TARGET"]:
        if not source.is_file():
            raise BuildError(f"mk/crypto.mk lists {source}, which is missing", FETCH_SUBMODULES)

    everything = sorted({path for paths in sources.values() for path in paths if path.is_file()})
    headers = [header for folder in includes["TARGET"] for header in sorted(folder.glob("*.h"))]
    ours = ours_for(request)
    replaced = {header: ours[header.name] for header in headers if header.name in ours}
    recipe = Recipe(
        sources=everything, includes=includes["TARGET"], files=headers, replaced=replaced
    )
    mirror = stage(recipe, {})
    home = mirror.write(request.mirrors, "hashes").relative_to(request.mirrors.parent)

    def places(paths: list[Path]) -> str:
        return " ".join(str(home / mirror.place(path)) for path in paths)

    marked = [p for p in everything if mirror.place(p).with_suffix(".marked.c") in mirror.entries]
    variables = {"SHARED_MIRROR": str(home), "MUPQ_MARKED": places(marked)}
    for side, paths in sources.items():
        linked = [path for path in paths if path in everything and _is_linked(path, request)]
        variables[f"MUPQ_{side}_SOURCES"] = places(linked)
        variables[f"MUPQ_{side}_INCLUDES"] = places(includes[side])
    return variables


def _is_linked(source: Path, request: Request) -> bool:
    """An implementation's own file of the same name wins, as it does over a library."""
    if request.primitives == "kemrig" and source.stem in _BEHIND_OURS:
        return False
    return not (request.path / source.name).is_file()
