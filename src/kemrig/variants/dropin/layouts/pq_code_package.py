"""mlkem-native and mldsa-native: a checkout, its mlkem/ or mldsa/ directory, or a copy of that."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kemrig.core.errors import UsageError
from kemrig.primitives.kem import KEM, ML_KEM_SIZES
from kemrig.primitives.primitive import Primitive, Sizes
from kemrig.primitives.sign import ML_DSA_SIZES, SIGN
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Part, Recipe
from kemrig.variants.dropin.request import Request

VALGRIND_REQUESTS = {"valgrind/memcheck.h": Provided("compat/valgrind_requests.h")}

_TIER_OF_ARCH = {"x86_64": "avx2", "aarch64": "aarch64"}
_BACK_ENDS = {"ARITH": ("arithmetic", "native"), "FIPS202": ("Keccak", "fips202/native")}
# Their authors' advice for the Pi 4, where rotated operands cost a cycle.
_MAKE_TEXT = """\
DEFINES += $(addprefix -D{macros}_CONFIG_USE_NATIVE_BACKEND_,$(BACK_ENDS_$(TIER)))
ifneq ($(findstring cortex-a72,$(ARCH_FLAGS)),)
DEFINES += -D{macros}_SYS_AARCH64_SLOW_BARREL_SHIFTER
endif
"""


@dataclass(frozen=True)
class _Project:
    stem: str  # names its directory, and here its functions too
    macros: str  # the prefix of those that configure it
    primitive: Primitive
    sizes: Mapping[str, Sizes]  # by the standard's name for each parameter set
    functions: Mapping[str, str]  # its name for each key of Primitive.c_functions

    def __str__(self) -> str:
        return f"{self.stem}-native"

    def is_at(self, path: Path) -> bool:
        main_source = path / "src" / f"{self.primitive.name}.c"
        return (path / f"{self.stem}_native.h").is_file() and main_source.is_file()


_PROJECTS = (
    _Project("mlkem", "MLK", KEM, ML_KEM_SIZES, {key: key for key in KEM.c_functions}),
    _Project(
        "mldsa",
        "MLD",
        SIGN,
        ML_DSA_SIZES,
        {"keypair": "keypair"}
        | {f"{name}_ctx": name for name in ("sign", "open", "signature", "verify")}
        | {f"{name}_mu": f"{name}_internal" for name in ("signature", "verify")},
    ),
)


def recognise(request: Request) -> Recipe | None:
    for project in _PROJECTS:
        for home in (request.path, request.path / project.stem):
            if project.is_at(home):
                return _recipe(project, home, _parameter_set(project, request))
    return None


def _parameter_set(project: _Project, request: Request) -> str:
    for name in project.sizes:
        if re.fullmatch(name.replace("-", "[-_]?"), request.scheme, re.IGNORECASE):
            return name
    *others, last = map(str.lower, project.sizes)
    raise UsageError(
        f"{request.path} is {project}, which has no {request.scheme}",
        f"name it {', '.join(others)} or {last}",
    )


def _recipe(project: _Project, home: Path, parameter_set: str) -> Recipe:
    code = home / "src"
    sources = sorted(code.rglob("*.[cS]"))
    portable = [path for path in sources if "native" not in path.relative_to(code).parts]
    parts = [Part(sources=portable, supplied=VALGRIND_REQUESTS)]
    facts = {"NOTES_portable": f"{project}'s portable C: no back end suits this processor"}
    for arch, tier in _TIER_OF_ARCH.items():
        native = [path for path in sources if arch in path.relative_to(code).parts]
        parts.append(Part(sources=native, supplied=VALGRIND_REQUESTS, tiers=[tier]))
        facts |= _back_ends(project, code, arch, tier)
    buffers = project.primitive.buffers
    return Recipe(
        parts=parts,
        vector_on=[t for t in _TIER_OF_ARCH.values() if "ARITH" in facts[f"BACK_ENDS_{t}"]],
        definitions=[
            f"{project.macros}_CONFIG_PARAMETER_SET={parameter_set.rpartition('-')[2]}",
            f"{project.macros}_CONFIG_NAMESPACE_PREFIX={project.stem}",
            f"{project.macros}_CONFIG_CT_TESTING_ENABLED=",
        ],
        includes=[home],
        files=sorted(home.rglob("*.h")),  # macros name the back ends' headers
        sizes={buffers[name].macro: size for name, size in project.sizes[parameter_set].items()},
        functions={key: f"{project.stem}_{name}" for key, name in project.functions.items()},
        primitives="own",
        facts=facts,
        makefiles=["tiers.mk"],
        make_text=_MAKE_TEXT.format(macros=project.macros),
    )


def _back_ends(project: _Project, code: Path, arch: str, tier: str) -> dict[str, str]:
    """Which of them to turn on, and the row's note. A copy may have left some out."""
    kept = {
        option: purpose
        for option, (purpose, folder) in _BACK_ENDS.items()
        if (code / folder / arch).is_dir()
    }
    note = f"{project}'s portable C: this copy has no {arch} back end"
    if kept:
        note = f"{project} on its {arch} back end for {' and '.join(kept.values())}"
    return {f"BACK_ENDS_{tier}": " ".join(kept), f"NOTES_{tier}": note}
