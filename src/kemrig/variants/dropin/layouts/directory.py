"""A directory with an api.h, as PQClean, pq-crystals, pqm4 and most artifacts have."""

import re
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import interface, provided
from kemrig.variants.dropin.hints import MakeFiles, meta_beside
from kemrig.variants.dropin.processor import processor_of
from kemrig.variants.dropin.provided import RUNNER_FUNCTIONS, Provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.survey import Survey

# For code that serves several parameter sets: the macro, and its value in each scheme.
_PARAMETERS = {
    "KYBER_K": {r"(kyber|ml-?kem-?)512.*": 2, r"(kyber|ml-?kem-?)768.*": 3, r".*1024.*": 4},
    "KYBER_90S": {r"kyber.*90s": 1},
    "SABER_L": {"lightsaber": 2, "saber": 3, "firesaber": 4},
}


def recipe(request: Request) -> Recipe:
    directory = request.path
    parameters = {
        macro: value
        for macro, values in _PARAMETERS.items()
        for pattern, value in values.items()
        if re.fullmatch(pattern, request.scheme)
    }
    survey = Survey(directory, MakeFiles(directory), [*parameters, "PQM4"])
    if not survey.sources:
        raise BuildError(
            f"{directory} has no source of a KEM",
            "add the files that define crypto_kem_keypair, crypto_kem_enc and crypto_kem_dec",
        )
    definitions = [d[2:] for d in survey.make.defines if d[2:].partition("=")[0] not in parameters]
    definitions += [f"{m}={v}" for m, v in parameters.items() if _is_open(survey, m)]

    supplied: dict[str, str | Path | Provided] = dict(survey.searched)
    if isinstance(supplied.get("fips202.h"), Provided) and _is_crystals(survey):
        supplied["fips202.h"] = provided.CRYSTALS_FIPS202
    schemes = [name for name in sorted(survey.missing) if re.fullmatch(r"crypto_kem_\w+\.h", name)]
    supplied |= {name: interface.supercop_scheme_header(name) for name in schemes}
    namespaced = survey.mentions(r"\bCRYPTO_(SHARED_)?NAMESPACE|\bCRYPTO_ALIGN\b")
    namespaced &= _is_open(survey, "CRYPTO_NAMESPACE")
    is_supercop = schemes or namespaced or "crypto_kem.h" in survey.searched
    has_4x = any("times4" in source.path.name for source in survey.sources)
    wants_4x = survey.mentions(provided.KECCAK_4X_SYMBOL) and not has_4x

    meta = meta_beside(directory)
    processor = processor_of(survey, meta.features)
    sizes, functions, undeclared = interface.names(survey)
    return Recipe(
        sources=[source.path for source in survey.sources],
        definitions=definitions,
        includes=[directory],
        supplied=supplied,
        files=[*survey.own, *survey.reached],
        replaced={
            path: provided.HEADERS[path.name]
            for path in survey.own
            if path.name in provided.IMPOSED and path.stem not in survey.exports
        },
        yielding=[source.path for source in survey.sources if source.exports & RUNNER_FUNCTIONS],
        linked=[provided.KECCAK_4X] if wants_4x else [],
        api=[file.path for file in interface.api_headers(survey)],
        sizes=sizes,
        functions=functions,
        undeclared=undeclared,
        kernels=interface.exported_kernels(survey, request.family.get("KERNELS", "").split()),
        arch=processor.arch,
        needs=processor.needs,
        facts=meta.facts | ({"SUPERCOP": "1"} if is_supercop else {}),
        makefiles=[path for path in [directory / "config.mk"] if path.is_file()],
    )


def _is_open(survey: Survey, macro: str) -> bool:
    """Whether the code leaves a macro to whoever builds it."""
    asks = survey.mentions(rf"(ifndef|defined)[\s(]*{macro}\b")
    return asks or not survey.mentions(rf"define\s+{macro}\b")


def _is_crystals(survey: Survey) -> bool:
    """The two dialects of fips202.h give shake128_absorb different meanings."""
    return survey.mentions(r"\b(keccak_state|shake\d+_(absorb_once|init))\b") and not (
        survey.mentions(r"\bshake\d+(inc)?ctx\b")
    )
