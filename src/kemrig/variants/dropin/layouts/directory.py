"""A directory with an api.h, as PQClean, pq-crystals and most artifacts have, or an adapter."""

import os
import re
from dataclasses import replace
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.primitives.primitive import Primitive
from kemrig.variants.dropin import adapter, inclusion, interface, processor, provided, staging
from kemrig.variants.dropin.asking import sound_on
from kemrig.variants.dropin.hints import Makefile, listed_architectures, meta_beside
from kemrig.variants.dropin.mirror import Mirror
from kemrig.variants.dropin.offer import Offer
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.survey import Answer, Question, survey
from kemrig.variants.dropin.trial import Flags
from kemrig.variants.libraries.static_runner import beside_sources

# For code that serves several parameter sets: the macro, and its value in each scheme. Where the
# code defines one itself, that comes later and holds.
_PARAMETERS = {
    "KYBER_K": {r"(kyber|ml-?kem-?)512.*": 2, r"(kyber|ml-?kem-?)768.*": 3, r".*1024.*": 4},
    "KYBER_90S": {r"kyber.*90s": 1},
    "DILITHIUM_MODE": {
        r"dilithium2.*|.*dsa-?44": 2,
        r"dilithium3.*|.*dsa-?65": 3,
        r"dilithium5.*|.*dsa-?87": 5,
    },
    "SABER_L": {"lightsaber": 2, "saber": 3, "firesaber": 4},
}
_SUPERCOPS = {"SUPERCOP": "1"}  # code that expects its flags


def recognise_adapter(request: Request) -> Recipe | None:
    return recipe(request) if adapter.is_adapter(request.path) else None


def recipe(request: Request, given: Recipe | None = None) -> Recipe:
    """`given` is what another layout has settled. The compiler is asked for the rest."""
    given = settled = given or Recipe()
    if request.path.is_file() and not adapter.is_adapter(request.path):
        if request.path.suffix != ".c":
            remedy = "name a directory, a C file, a library, or an adapter whose name ends in .mk"
            raise BuildError(f"{request.path} is no kind of code that kemrig knows", remedy)
        typed = adapter.Adapter(request.path.parent)
        given = replace(given, sources=given.sources or [request.path])
    else:
        typed = adapter.read(request.path)
    given = given.joined(typed.recipe)
    primitive = request.primitive
    _require_its_keys(given, request)
    if not given.api and len(given.sizes) < len(primitive.size_macros):
        _require_api(typed.root, primitive)
    makefile, meta = Makefile(typed.root), meta_beside(typed.root)
    offer = Offer(typed, given, makefile.shared)
    offered = _offered(offer, given, makefile, request.scheme, primitive)
    offered = _in_its_dialect(offered, offer, request)

    mirror, flags = staging.stage_for_trial(offered, primitive)
    question = _question(request, offer, offered, mirror, flags, makefile)
    if not given.arch and (declared := processor.declared_by(meta.features)):
        # PQClean asks for SHA-3 for its common two-way Keccak, which ours replaces. The survey
        # finds any use in the directory's own files.
        needs = processor.Processor(declared[0]).with_features(meta.features - {"sha3"}).needs
        question = replace(question, arch=declared, needs=sorted({*needs, *given.needs}))
    answer = survey(mirror, question, request.cache)
    if renamings := [text for text in _renamings(offered, answer) if text not in given.definitions]:
        return recipe(request, settled.joined(Recipe(definitions=renamings)))
    found = _narrowed(offered, given, answer, mirror).joined(beside_sources(given.libraries))
    supercops_header = f"include/{primitive.directory}"  # or one named for the scheme
    reads_supercops = any(place.startswith(supercops_header) for place in answer.reads)
    return replace(
        found,
        arch=found.arch or listed_architectures(typed.root),
        facts={**meta.facts, **(_SUPERCOPS if reads_supercops else {}), **found.facts},
    )


def _renamings(offered: Recipe, answer: Answer) -> list[str]:
    """For symbols that are there under another name. Assembly that was written on macOS has an
    underscore before each, and a randombytes.h that ours replaces may have had a wrapper."""
    renamings = [f"{name}=_{name}" for name in answer.underscored]
    if any(header.name == "randombytes.h" for header in offered.replaced):
        wrappers = (name for name in answer.unresolved if name.endswith("_randombytes"))
        renamings += [f"{name}=randombytes" for name in wrappers if name != "PQCLEAN_randombytes"]
    return renamings


def _require_its_keys(given: Recipe, request: Request) -> None:
    functions = request.primitive.c_functions
    if foreign := [key for key in given.functions if key not in functions]:
        raise adapter.AdapterError(
            f"{request.path} names {foreign[0].upper()}, but {request.scheme} is a "
            f"{request.primitive.noun}",
            f"name its functions with {', '.join(functions).upper()}",
        )


def _require_api(directory: Path, primitive: Primitive) -> None:
    *others, last = (f"CRYPTO_{size}" for size in primitive.size_macros)
    if not os.path.lexists(directory / "api.h"):
        below = sorted([*directory.glob("*/api.h"), *directory.glob("*/*/api.h")])
        raise BuildError(
            f"{directory} has no api.h",
            f"did you mean {below[0].parent}?"
            if below
            else f"define {', '.join(others)} and {last} in one, or in an adapter; "
            "see docs/drop-ins.md",
        )


def _offered(
    offer: Offer, given: Recipe, makefile: Makefile, scheme: str, primitive: Primitive
) -> Recipe:
    """The flags, and every file and header that might be wanted."""
    parameters = {
        macro: value
        for macro, values in _PARAMETERS.items()
        for pattern, value in values.items()
        if re.fullmatch(pattern, scheme)
    }
    definitions = [text for text in makefile.definitions if _macro(text) not in parameters]
    definitions += [f"{m}={value}" for m, value in parameters.items()]
    settled = set(map(_macro, given.definitions))
    definitions = [text for text in definitions if _macro(text) not in settled]

    supplied: dict[str, str | Path | Provided] = dict(offer.supplied)
    common = primitive.directory
    schemes = [name for name in sorted(offer.missing) if re.fullmatch(rf"{common}_\w+\.h", name)]
    supplied |= {name: interface.supercop_scheme_header(name, primitive) for name in schemes}
    namespaced = "CRYPTO_NAMESPACE" not in settled and _wants_a_namespace(offer)
    may_be_supercops = schemes or namespaced or f"{common}.h" in supplied
    if may_be_supercops:
        definitions.append(f"KEMRIG_{common.upper()}")  # for namespace.h
    found = Recipe(
        definitions=definitions,
        includes=[offer.root],
        forced_includes=["compat/supercop/namespace.h"] if may_be_supercops else [],
        supplied=supplied,
        files=list(offer.texts),
        replaced={
            path: provided.HEADERS[path.name]
            for path in offer.texts
            if path.name in provided.IMPOSED
        },
        facts=_SUPERCOPS if namespaced else {},
    )
    return found.joined(given)


def _macro(definition: str) -> str:
    return re.split(r"[=(]", definition)[0]


def _wants_a_namespace(offer: Offer) -> bool:
    """By the text, since nothing compiles without it. A wrong yes adds only -fwrapv, and macros
    that the code's own override. A wrong no fails to build."""
    uses = offer.mentions(r"\bCRYPTO_(SHARED_)?NAMESPACE|\bCRYPTO_ALIGN\b")
    asks = offer.mentions(r"(ifndef|defined)[\s(]*CRYPTO_NAMESPACE\b")
    return uses and (asks or not offer.mentions(r"#\s*define\s+CRYPTO_NAMESPACE\b"))


def _in_its_dialect(offered: Recipe, offer: Offer, request: Request) -> Recipe:
    """With the first of our fips202.h against which the most of its sources compile."""
    takes_ours = offered.supplied.get("fips202.h") in provided.FIPS202_DIALECTS
    if not takes_ours or not offer.mentions("keccak_state"):  # the type of all but the first
        return offered
    reads = inclusion.possible_reads(replace(offered, sources=[*offer.sources, *offer.borrowed]))
    naming = {path for path, text in offer.texts.items() if b"fips202.h" in text}
    users = [source for source, files in reads.items() if files & naming]
    recipes = [
        replace(offered, supplied={**offered.supplied, "fips202.h": dialect})
        for dialect in provided.FIPS202_DIALECTS
    ]
    return max(recipes, key=lambda r: sum(len(sound_on(user, r, request)) for user in users))


def _question(
    request: Request,
    offer: Offer,
    offered: Recipe,
    mirror: Mirror,
    flags: Flags,
    makefile: Makefile,
) -> Question:
    def places(paths: list[Path]) -> list[str]:
        return [str(mirror.place(path)) for path in paths if path in offer.texts]

    api = places([offer.root / "api.h"])
    primitive = request.primitive
    others = (f"{primitive.directory}.h", f"{primitive.name}.h")
    apis = [api, *([*api, *places([offer.root / name])] for name in others)]
    if offered.api:
        apis = [
            [str(mirror.place(h)) if isinstance(h, Path) else f"include/{h}" for h in offered.api]
        ]
    own = [] if offered.sources else offer.sources
    operations = primitive.directory.encode()
    lists_them = any(p.stem in makefile.listed and operations in offer.texts[p] for p in own)
    unlisted = [path for path in own if lists_them and path.stem not in makefile.listed]
    glue = [f"include/{name}" for name in offered.supplied if name.endswith((".c", ".S"))]
    glue = [place for place in glue if isinstance(mirror.entries.get(Path(place)), str)]
    return Question(
        primitive=primitive.name,
        flags=flags.after(request.macro_flags),
        compilers=list(request.compilers),
        root=str(offer.root),
        named=[*places(list(offered.sources)), *glue],
        own=places(own),
        borrowed=places(offer.borrowed),
        aside=places([*unlisted, *(path for path in own if path in offer.included)]),
        apis=[headers for number, headers in enumerate(apis) if headers not in apis[:number]],
        sizes=dict(offered.sizes),
        functions=dict(offered.functions),
        kernels=[_macro(kernel) for kernel in request.family.get("KERNELS", "").split()],
        wanted=[kernel.partition("(")[0].rpartition("=")[2] for kernel in offered.kernels],
        is_whole=not offered.libraries and not offered.parts,
        arch=list(offered.arch),
        needs=list(offered.needs),
        machine_options=makefile.machine_options,
    )


def _narrowed(offered: Recipe, given: Recipe, answer: Answer, mirror: Mirror) -> Recipe:
    """Only what the compiler used."""
    path_of = {str(mirror.place(path)): path for path in offered.files}
    built = sorted({place for places in answer.sources.values() for place in places})
    sources = [path_of[place] for place in built if place in path_of]
    only_on = {
        path_of[place]: [arch for arch, places in answer.sources.items() if place in places]
        for place in built
        if place in path_of and not all(place in places for places in answer.sources.values())
    }
    supplied = {
        name: header
        for name, header in offered.supplied.items()
        if name in given.supplied
        or not isinstance(header, Provided)
        or not (header.sources or header.slots)
        or f"include/{name}" in answer.reads
    }
    wants_4x = provided.KECCAK_4X_SYMBOL in answer.unresolved and not given.parts
    unbuilt = {
        f"UNBUILT_{arch}": ", ".join(path_of[place].name for place in places if place in path_of)
        for arch, places in answer.unbuilt.items()
    }
    names = answer.names
    return replace(
        offered,
        sources=sources,
        only_on=only_on,
        spare=[path_of[place] for place in answer.spare if place in path_of],
        supplied=supplied,
        replaced={p: ours for p, ours in offered.replaced.items() if p.stem not in answer.defines},
        yielding=[*given.yielding, *(path_of[p] for p in answer.yielding if p in path_of)],
        linked=[*given.linked, *([provided.KECCAK_4X] if wants_4x else [])],
        api=given.api or [path_of[place] for place in names.headers],
        sizes=names.sizes,
        functions=names.functions,
        undeclared=names.undeclared,
        kernels=given.kernels or [f"{name}={symbol}" for name, symbol in names.kernels.items()],
        arch=given.arch or answer.arch,
        vector_on=answer.vector_on,
        needs=given.needs or answer.needs,
        facts={**{key: names for key, names in unbuilt.items() if names}, **offered.facts},
    )
