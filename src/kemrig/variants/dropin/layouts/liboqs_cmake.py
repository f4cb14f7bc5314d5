"""Reads what a liboqs family's generated files say about one of its directories.

They are read as text: which #if guards a declaration is what ties it to a directory, and the
preprocessor would discard that. A name that is misread fails to link.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.primitives.primitive import Primitive
from kemrig.variants.dropin import interface
from kemrig.variants.dropin.text import read
from kemrig.variants.libraries.liboqs_headers import schemes_in

_USE_THE_LIBRARY = "build liboqs, and name its liboqs.a in --impl"


@dataclass(frozen=True)
class Target:
    sources: list[Path]
    includes: list[Path]
    options: list[str]
    sizes: dict[str, int]
    functions: dict[str, str]


def target_of(directory: Path, primitive: Primitive) -> Target:
    family = directory.parent
    listing = read(family / "CMakeLists.txt")
    for switch, block in re.findall(r"(?ms)^if\((OQS_ENABLE_\w+)[^)]*\)(.*?)^endif", listing):
        folders = [family / name for name in re.findall(r"CURRENT_LIST_DIR}/([^\s)]+)", block)]
        sources = [family / name for name in re.findall(r"\s([\w.-]+/[^\s)]+\.[cSs])\b", block)]
        # Its own directory comes first. MQOM's sources lie in another, which all of MQOM shares.
        if sources and (folders or sources)[0].is_relative_to(directory):
            options = " ".join(re.findall(r"target_compile_options\((.*)\)", block)).split()
            sizes, functions = _interface(directory, switch, primitive)
            includes = list(dict.fromkeys([directory, *folders]))
            return Target(sources, includes, list(dict.fromkeys(options)), sizes, functions)
    raise BuildError(
        f"{directory} is not one implementation that {family / 'CMakeLists.txt'} builds",
        _USE_THE_LIBRARY,
    )


def _interface(
    directory: Path, switch: str, primitive: Primitive
) -> tuple[dict[str, int], dict[str, str]]:
    """The scheme's wrapper declares an implementation's functions just after testing its switch."""
    family = directory.parent
    schemes, prefix = schemes_in(family, primitive), f"{family.parent.name}_"
    for wrapper in sorted(family.glob(f"{prefix}*.c")):
        text = read(wrapper)
        declared = re.search(rf"(?s)defined\({switch}\).*?extern int (\w+)keypair\(", text)
        if declared and (sizes := schemes.get(wrapper.stem.removeprefix(prefix))):
            return sizes, _functions(text, declared[1], primitive)
    raise BuildError(
        f"no file in {family} has the functions and sizes of {switch}", _USE_THE_LIBRARY
    )


def _functions(wrapper: str, prefix: str, primitive: Primitive) -> dict[str, str]:
    """Those with this prefix, each under the key that its number of parameters shows."""
    usual = f"{primitive.directory}_"
    own = dict(re.findall(rf"extern int {prefix}(\w+)(\([^;]*;)", wrapper))
    # liboqs calls only detached signatures, though SNOVA names that function sign.
    theirs = {usual + ("signature" if name == "sign" else name): name for name in own}
    declarations = "\n".join(ours + own[name] for ours, name in theirs.items())
    found = interface.functions_in(declarations, primitive)
    return {key: prefix + theirs[name] for key, name in found.items()}
