"""An implementation inside a checkout of pqm4 or pqax, built as that checkout's Make builds it."""

import shlex
from dataclasses import replace
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.variants.dropin import asking, interface, provided
from kemrig.variants.dropin.hints import meta_beside
from kemrig.variants.dropin.layouts import directory as plain
from kemrig.variants.dropin.layouts import mupq_hashes
from kemrig.variants.dropin.layouts.mupq_checkout import (
    FETCH_SUBMODULES,
    MUPQ,
    Checkout,
    checkout_holding,
)
from kemrig.variants.dropin.recipe import SEED_IS_PUBLIC, Recipe
from kemrig.variants.dropin.request import Request

# mupq builds none of these from PQClean, so they are taken as PQClean's plain directories.
_IGNORED = ("avx", "avx2", "sse", "vec", "aesni", "aarch64")
# mupq builds these for the host as well. It takes any other to be for the checkout's processor.
_PORTABLE = ("clean", "ref", "opt", "opt-ct")


def recognise(request: Request) -> Recipe | None:
    directory = request.path
    checkout = checkout_holding(directory)
    if not checkout:
        return None
    is_pqclean = directory.parents[2] == checkout.homes["pqclean"]
    excluded = {"EXCLUDED_ON": " ".join(checkout.boards_excluding(directory))}
    if is_pqclean and directory.name in _IGNORED:
        return plain.recipe(request, Recipe(facts=excluded))
    if checkout.missing_submodule == MUPQ:
        raise BuildError(
            f"the submodule mupq, which has the hashes, is not checked out in {checkout.root}",
            FETCH_SUBMODULES,
        )
    if not (directory / "api.h").is_file():
        raise BuildError(f"{directory} has no api.h", f"add one, as {checkout.project} requires")

    settings = checkout.ask_make(directory)
    namespace = _namespace(directory) if is_pqclean else ""
    definitions, flags, includes = _options(settings["FLAGS"], checkout)
    code = Recipe(
        sources=[path for kind in "csS" for path in sorted(directory.glob(f"[!.]*.{kind}"))],
        definitions=[f"MUPQ_NAMESPACE={namespace}", *definitions],
        flags=flags,
        includes=[directory, *includes],
        files=sorted(filter(Path.is_file, directory.glob("[!.]*"))),  # a macro may name a header
        replaced={
            directory / name: provided.HEADERS[name]
            for name in provided.IMPOSED
            if (directory / name).is_file()
        },
        api=[directory / "api.h"],
    )
    on_target = code.joined(_for_its_processor(checkout, settings))
    kept = mupq_hashes.theirs_alone(on_target, request)
    ours = mupq_hashes.ours_for(request, kept)
    pqcleans = checkout.homes["pqclean"] / directory.parents[1].name / directory.parent.name
    facts = meta_beside(pqcleans / "clean").facts
    facts |= mupq_hashes.staged(request, checkout, settings, ours)
    facts |= {
        "MUPQ_ARCH": checkout.arch,
        "MUPQ_TARGET_FLAGS": settings["PLATFORM_FLAGS"],
        **excluded,
    }
    if mupq_hashes.TABLE_AES in kept:
        # Its tables are indexed by the public seed, which keypair has only just drawn.
        facts["SCHEME_TRAITS"] = f"{request.family.get('SCHEME_TRAITS', '')} {SEED_IS_PUBLIC}"
    return replace(
        code,
        linked=list(ours.values()),
        sizes={size: f"{namespace}CRYPTO_{size}" for size in request.primitive.size_macros},
        functions=_functions(on_target, request, namespace),
        arch=[] if directory.name in _PORTABLE else [checkout.arch],
        # Code that keeps any of the checkout's primitives is not said to have ours.
        primitives="kemrig" if request.primitives == "kemrig" and not kept else "own",
        notes=_other_version(request, facts),
        facts=facts,
        makefiles=[*filter(Path.is_file, [directory / "config.mk"]), "mupq.mk"],
    )


def _for_its_processor(checkout: Checkout, settings: dict[str, str]) -> Recipe:
    """What mk/mupq.mk adds there. A trial runs without Make."""
    definitions, _, _ = _options(settings["PLATFORM_FLAGS"], checkout)
    folders = mupq_hashes.folders_of(checkout)["TARGET"]
    return Recipe(
        definitions=["MUPQ", *definitions],
        includes=folders,
        files=[header for folder in folders for header in sorted(folder.glob("*.h"))],
        replaced=mupq_hashes.replacements(folders, mupq_hashes.RUNNERS),
        arch=[checkout.arch],
    )


def _namespace(directory: Path) -> str:
    return f"PQCLEAN_{directory.parent.name}_{directory.name}_".upper().replace("-", "")


def _functions(code: Recipe, request: Request, namespace: str) -> dict[str, str]:
    """Those that mupq calls, and any other forms that the code both declares and defines."""
    primitive = request.primitive
    usual = {key: namespace + f.name for key, f in interface.usual_functions(primitive).items()}
    if not interface.has_several_forms(primitive):
        return usual
    return usual | asking.functions_defined(request.path / "api.h", code, request)


def _options(text: str, checkout: Checkout) -> tuple[list[str], list[str], list[Path]]:
    """The definitions, other flags and include directories of a command run in the checkout."""
    try:
        words = iter(shlex.split(text))
    except ValueError as error:
        raise BuildError(f"cannot read the flags {text}: {error}", "mend config.mk") from None
    definitions, flags, includes = [], [], []
    for word in words:
        if word.startswith("-D"):
            definitions.append(word[2:] or next(words, ""))
        elif word.startswith("-I"):
            includes.append((checkout.root / (word[2:] or next(words, ""))).resolve())
        else:
            flags.append(word)
    return definitions, flags, includes


def _other_version(request: Request, facts: dict[str, str]) -> list[str]:
    """Our scheme's answers still judge it. This says why they will not match."""
    ours = [request.family[key] for key in ("KAT", "WORDWISE_KAT") if request.family.get(key)]
    if ours and "KAT" in facts and facts["KAT"] not in ours:
        return [
            f"this checkout's PQClean has other known answers for {request.scheme} than kemrig, "
            "so it holds another version of the scheme"
        ]
    return []
