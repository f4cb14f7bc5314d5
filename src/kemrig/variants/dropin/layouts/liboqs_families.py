"""liboqs's BIKE and FrodoKEM, in which one directory serves every parameter set."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from kemrig.core.errors import BuildError, unknown_name
from kemrig.primitives.kem import KEM
from kemrig.variants.dropin.recipe import Part, Recipe
from kemrig.variants.libraries.liboqs_headers import schemes_in

# BIKE's vector code asks for these beside liboqs's own switches. A processor with AVX2 has PCLMUL.
_BIKE_SWITCHES = """\
#define DISABLE_VPCLMUL
#ifdef __AVX2__
#define X86_64
#define OQS_USE_PCLMULQDQ_INSTRUCTIONS
#endif
#include <oqs/oqsconfig.h>
"""


def _bike(family: Path, name: str) -> Recipe:
    sources = sorted(family.glob("additional*/*.c"))
    sources = [path for path in sources if not re.search("avx512|vpclmul|main", path.name)]
    vector = [path for path in sources if re.search("avx2|pclmul", path.name)]
    headers: list[Path | str] = ["bike_switches.h", family / "functions_renaming.h"]
    return Recipe(
        parts=[
            Part(sources=[path for path in sources if path not in vector], forced_includes=headers),
            Part(sources=vector, forced_includes=headers, flags=["-mpclmul"], tiers=["avx2"]),
        ],
        definitions=[f"LEVEL={name[-1]}", f"FUNC_PREFIX=OQS_KEM_{name}"],
        includes=sorted(family.glob("additional*/")),
        supplied={"bike_switches.h": _BIKE_SWITCHES},
        facts={"NOTES_avx2": "its AVX2 and PCLMUL code, and not its AVX-512"},
    )


def _frodokem(family: Path, name: str) -> Recipe:
    stem = name.replace("kem", "").replace("_", "")
    header = family / "kem_frodokem.h"
    headers = ["oqs/oqs.h", "oqs/rand.h", "oqs/aes.h", "oqs/sha3.h", "oqs/kem.h"]
    plain, vector = (sorted(family.glob(f"external/**/{stem}{end}.c")) for end in ("", "_avx2"))
    return Recipe(
        parts=[
            Part(sources=plain, forced_includes=headers),
            Part(sources=vector, forced_includes=headers, tiers=["avx2"]),
        ],
        definitions=["OQS_ENABLE_KEM_FRODOKEM", f"OQS_ENABLE_KEM_{name}"],
        supplied={"oqs/kem.h": family.parent / "kem.h", f"oqs/{header.name}": header},
    )


# By directory: its code for one parameter set, and the folders of common/ that it calls.
FAMILIES: dict[str, tuple[Callable[[Path, str], Recipe], set[str]]] = {
    "bike": (_bike, {"sha3"}),
    "frodokem": (_frodokem, {"sha3", "aes"}),
}


def code_for(family: Path, scheme: str) -> tuple[Recipe, set[str]]:
    """The scheme's name chooses the parameter set: bikel1 and BIKE-L1 both mean bike_l1."""
    sizes = schemes_in(family, KEM)
    names = {_plain(name): name for name in sizes}
    name = names.get(_plain(scheme))
    if not name:
        raise unknown_name(f"liboqs {family.name} scheme", scheme, names)
    code, hashes = FAMILIES[family.name]
    spellings = {"keypair": "keypair", "enc": "encaps", "dec": "decaps"}
    functions = {ours: f"OQS_KEM_{name}_{theirs}" for ours, theirs in spellings.items()}
    named = Recipe(
        sizes=sizes[name],
        functions=functions,
        vector_on=["avx2"],
        facts=_known_answer(family, name),
    )
    return code(family, name).joined(named), hashes


def _known_answer(family: Path, name: str) -> dict[str, str]:
    """A checkout keeps the digest of each scheme's first record, as PQClean does."""
    path = family.parents[2] / "tests" / "KATs" / "kem" / "kats.json"
    if not path.is_file():
        return {}
    try:
        digests = {
            _plain(key): each["single"] for key, each in json.loads(path.read_bytes()).items()
        }
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise BuildError(f"{path} is not in liboqs's form: {error}", "mend or remove it") from None
    digest = str(digests.get(_plain(name), ""))
    return {"KAT": digest} if digest.isalnum() else {}


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
