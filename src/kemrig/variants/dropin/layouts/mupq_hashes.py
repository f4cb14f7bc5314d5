"""The hashes and ciphers of a pqm4 or pqax checkout.

They have a mirror of their own, so that all the implementations share one set of objects.
"""

import re
from collections.abc import Mapping, Set
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import asking, provided
from kemrig.variants.dropin.layouts.mupq_checkout import FETCH_SUBMODULES, MUPQ, Checkout
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.staging import stage

RUNNERS = {
    "randombytes.h": Provided("compat/pqclean/randombytes.h"),
    **{name: provided.HEADERS[name] for name in ("crypto_declassify.h", "hal.h")},
}
# The headers that --primitives kemrig replaces, and the checkout's sources that go with each.
_REPLACEABLE = {
    "fips202.h": ("fips202", "sp800-185"),
    "fips202x2.h": ("fips202x2",),
    "sha2.h": ("sha2",),
    "aes.h": ("aes", "aes-encrypt", "aes-keyschedule"),
}
TABLE_AES = "aes-publicinputs"
_CSHAKE = "sp800-185"  # reaches into the contexts of the checkout's fips202.h
# We have no counterpart of these, so code that calls them keeps the checkout's. With its symbols:
_THEIRS_ALONE = {
    TABLE_AES: r"aes\w+_publicinputs",
    _CSHAKE: r"cshake\d+(_inc_\w+)?",
    "keccakf1600": r"KeccakF1600_\w+",
    "crypto_hashblocks_sha512": "crypto_hashblocks_sha512",
}


def theirs_alone(code: Recipe, request: Request) -> set[str]:
    """Those that its objects call. Unless ours are asked for, only TABLE_AES matters, and code
    that nowhere spells its name is not compiled to find out."""
    texts = (file.read_bytes() for file in code.files if file.is_relative_to(request.path))
    if request.primitives != "kemrig" and not any(b"publicinputs" in text for text in texts):
        return set()
    uses = asking.symbols(code.sources, code, request).uses
    return {
        name
        for name, pattern in _THEIRS_ALONE.items()
        if any(re.fullmatch(pattern, symbol) for symbol in uses)
    }


def ours_for(request: Request, kept: Set[str]) -> dict[str, Provided]:
    """The headers of ours that stand in for the checkout's. `kept` is from `theirs_alone`."""
    if request.primitives != "kemrig":
        return RUNNERS
    names = [name for name in _REPLACEABLE if not (_CSHAKE in kept and name.startswith("fips202"))]
    return RUNNERS | {name: provided.HEADERS[name] for name in names}


def folders_of(checkout: Checkout) -> dict[str, list[Path]]:
    """Where the headers lie, for the checkout's own processor and for any other."""
    shared = checkout.root / MUPQ / "common"
    return {"TARGET": [checkout.root / "common", shared], "HOST": [shared]}


def replacements(folders: list[Path], ours: Mapping[str, Provided]) -> dict[Path, Provided]:
    headers = (folder / name for folder in folders for name in ours)
    return {header: ours[header.name] for header in headers if header.is_file()}


def staged(
    request: Request, checkout: Checkout, settings: Mapping[str, str], ours: Mapping[str, Provided]
) -> dict[str, str]:
    """Writes the mirror, and returns the variables through which mk/mupq.mk builds it."""
    root = checkout.root
    sources = {
        "TARGET": [root / name for name in settings["SYMCRYPTO_SRC"].split()],
        "HOST": [root / name for name in settings["HOST_SYMCRYPTO_SRC"].split()],
    }
    includes = folders_of(checkout)
    for source in sources["TARGET"]:
        if not source.is_file():
            raise BuildError(f"mk/crypto.mk lists {source}, which is missing", FETCH_SUBMODULES)

    everything = sorted({path for paths in sources.values() for path in paths if path.is_file()})
    headers = [header for folder in includes["TARGET"] for header in sorted(folder.glob("*.h"))]
    replaced = replacements(includes["TARGET"], ours)
    recipe = Recipe(
        sources=everything, includes=includes["TARGET"], files=headers, replaced=replaced
    )
    mirror = stage(recipe, {})
    home = mirror.write(request.mirrors, "hashes").relative_to(request.mirrors.parent)

    def places(paths: list[Path]) -> str:
        return " ".join(str(home / mirror.place(path)) for path in paths)

    variables = {"SHARED_MIRROR": str(home)}
    needless = {stem for name in ours for stem in _REPLACEABLE.get(name, ())}
    # An implementation's own file of the same name wins, as it does over a library.
    wanted = [
        path
        for path in everything
        if path.stem not in needless and not (request.path / path.name).is_file()
    ]
    for side, paths in sources.items():
        linked = [path for path in paths if path in wanted]
        variables[f"MUPQ_{side}_SOURCES"] = places(linked)
        variables[f"MUPQ_{side}_INCLUDES"] = places(includes[side])
    return variables
