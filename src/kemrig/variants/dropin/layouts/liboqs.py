"""A directory FAMILY/IMPLEMENTATION of liboqs's src/kem or src/sig, on its own hashes and AES."""

from dataclasses import replace
from pathlib import Path

from kemrig.core.errors import UsageError
from kemrig.variants.dropin import asking, interface, processor, provided
from kemrig.variants.dropin.layouts import liboqs_families, openssh
from kemrig.variants.dropin.layouts.liboqs_cmake import target_of
from kemrig.variants.dropin.layouts.pq_code_package import VALGRIND_REQUESTS
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Part, Recipe
from kemrig.variants.dropin.request import Request

_SHIMS = "pqclean_shims"
_WITHOUT_AVX2 = ("aarch64", "portable")


def recognise(request: Request) -> Recipe | None:
    directory, folder = request.path, request.primitive.short_directory
    for source_root in (directory / "src", directory, *directory.parents[:3]):
        if (source_root / "common" / _SHIMS).is_dir() and (source_root / folder).is_dir():
            break
    else:
        return None
    if not directory.is_dir():
        return None
    for family in (source_root / "kem" / name for name in liboqs_families.FAMILIES):
        if directory.is_relative_to(family):
            code, hashes = liboqs_families.code_for(family, request.scheme)
            return code.joined(_on_its_own_primitives(source_root / "common", hashes))
    if directory.parent.parent != source_root / folder:
        raise UsageError(
            f"{directory} is in liboqs, but is not the directory of one implementation",
            f"name one like {source_root}/{folder}/FAMILY/IMPLEMENTATION, or a built liboqs.a",
        )
    return _recipe(request, source_root / "common")


def _recipe(request: Request, common: Path) -> Recipe:
    directory = request.path
    target = target_of(directory, request.primitive)
    needs = processor.x86_features(word[2:] for word in target.options if word.startswith("-m"))
    is_jasmin = directory.name.startswith("libjade_")  # even its `ref` is x86 assembly
    arch = ["x86_64"] if needs or is_jasmin else []
    glue = sorted(common.glob("libjade_shims/*.c")) if is_jasmin else []
    if directory.name.endswith("aarch64"):
        arch = ["aarch64"]
    family = f"OQS_ENABLE_{directory.parent.parent.name}_{directory.parent.name}".upper()
    recipe = Recipe(
        sources=[*target.sources, *glue],
        definitions=[family, *(word[2:] for word in target.options if word.startswith("-D"))],
        replaced=openssh.with_marks(target.sources),
        includes=target.includes,
        # Macros name some of the headers.
        files=sorted({path for folder in target.includes for path in folder.rglob("*.h")}),
        sizes=target.sizes,
        functions=target.functions,
        arch=arch,
        needs=sorted(needs),
    )
    with_headers = recipe.joined(_on_its_own_primitives(common, set()))
    theirs = Recipe(files=[*_public_headers(common), *sorted((common / _SHIMS).glob("*.h"))])
    read = asking.headers_read(recipe.sources, with_headers.joined(theirs), request)
    shims = {header.name for header in read if header.parent == common / _SHIMS}
    hashes = {header.parent.name for header in read if header.parent.parent == common}
    recipe = replace(recipe, functions=_also_defined(with_headers, request) | target.functions)
    # The other upstreams were patched to use what only liboqs's hashes offer.
    can_take_ours = directory.name.startswith("pqclean_") and shims <= provided.HEADERS.keys()
    if request.primitives == "kemrig" and can_take_ours:
        return recipe.joined(Recipe(supplied={n: provided.HEADERS[n] for n in sorted(shims)}))
    return recipe.joined(_on_its_own_primitives(common, hashes))


def _public_headers(common: Path) -> list[Path]:
    return [common / "common.h", *sorted(common.glob("[ars]*/*.h"))]  # aes, rand, sha2, sha3


def _also_defined(code: Recipe, request: Request) -> dict[str, str]:
    """PQClean's directories keep functions that liboqs does not call, such as crypto_sign_open."""
    api = request.path / "api.h"
    is_pqcleans = request.path.name.startswith("pqclean_") and api.is_file()
    if not is_pqcleans or not interface.has_several_forms(request.primitive):
        return {}
    return asking.functions_defined(api, code, request)


def _on_its_own_primitives(common: Path, hashes: set[str]) -> Recipe:
    """`hashes` are folders of `common`."""
    public = _public_headers(common)
    supplied: dict[str, str | Path | Provided] = {f"oqs/{path.name}": path for path in public}
    supplied |= {
        "oqs/oqsconfig.h": Provided("compat/liboqs/oqsconfig.h"),
        "oqs/oqs.h": "#include <oqs/common.h>\n",
        "services.c": '#include "compat/liboqs/services.h"\n',
    }
    parts = []
    if "sha3" in hashes:
        parts += _keccak(common)
    if "sha2" in hashes:
        parts.append(Part(sources=_named(common / "sha2", "sha2.c sha2_impl.c sha2_c.c")))
    if "aes" in hashes:
        parts.append(_aes(common / "aes"))
    declassify = common / _SHIMS / "crypto_declassify.h"
    return Recipe(
        parts=parts,
        includes=[common / _SHIMS],
        supplied={**supplied, **VALGRIND_REQUESTS},
        replaced={declassify: provided.HEADERS[declassify.name]} if declassify.exists() else {},
        primitives="own",
        notes=["liboqs's directory, without its dispatch, on its own hashes and not OpenSSL's"],
        makefiles=["tiers.mk"],
    )


def _named(folder: Path, names: str) -> list[Path]:
    return [folder / name for name in names.split()]


def _keccak(common: Path) -> list[Part]:
    sponges = _named(common / "sha3", "sha3.c sha3x4.c xkcp_sha3.c xkcp_sha3x4.c")
    parts = [Part(sources=[*sponges, *sorted((common / _SHIMS).glob("fips202*.c"))])]
    permutations = common / "sha3" / "xkcp_low"
    for single, fourfold, tiers in (
        ("avx2", "avx2", ("avx2",)),
        ("plain-64bits", "serial", _WITHOUT_AVX2),
    ):
        folders = [permutations / "KeccakP-1600" / single]
        folders.append(permutations / "KeccakP-1600times4" / fourfold)
        sources = [path for folder in folders for path in sorted(folder.glob("*.[cS]"))]
        parts.append(Part(sources=sources, includes=folders, tiers=tiers))
    return parts


def _aes(folder: Path) -> Part:
    """The files for AES instructions compile only where those exist, so each gets a guard."""
    guarded = {
        f"with_aes{bits}_{kind}.c": f"#include <oqs/oqsconfig.h>\n#ifdef {switch}\n"
        f'#include "aes{bits}_{kind}.c"\n#endif\n'
        for bits in (128, 256)
        for kind, switch in (
            ("ni", "OQS_USE_AES_INSTRUCTIONS"),
            ("armv8", "OQS_USE_ARM_AES_INSTRUCTIONS"),
        )
    }
    sources = _named(folder, "aes.c aes_impl.c aes_c.c")
    return Part(sources=sources, includes=[folder], supplied=guarded)
