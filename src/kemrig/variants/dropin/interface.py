"""The headers that join a drop-in's names to the runner's."""

import re
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.primitives.kem import KEM
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.survey import Survey
from kemrig.variants.dropin.text import File

SIZES = ("PUBLICKEYBYTES", "SECRETKEYBYTES", "CIPHERTEXTBYTES", "BYTES")
OPERATIONS = KEM.operation_names


def api_headers(survey: Survey) -> list[File]:
    """api.h, and the header that names the functions if api.h does not."""
    if "crypto_kem_keypair" in survey.api.live:
        return [survey.api]
    paths = [survey.directory / "crypto_kem.h", survey.directory / "kem.h"]
    others = [survey.reached[path] for path in paths if path in survey.reached]
    return [survey.api, *[file for file in others if "crypto_kem_keypair" in file.live][:1]]


def names(survey: Survey) -> tuple[dict[str, str], dict[str, str], list[str]]:
    """The sizes and functions that have a prefix, and the functions that no header declares."""
    code = "\n".join(file.live for file in api_headers(survey))
    prefix = re.search(r"define\s+(\w+)CRYPTO_PUBLICKEYBYTES\b", code)
    sizes, functions, undeclared = {}, {}, []
    for size in SIZES:
        if not survey.mentions(rf"define\s+\w*CRYPTO_{size}\b"):
            raise BuildError(f"{survey.api.path} does not define CRYPTO_{size}", "define it there")
        if prefix:
            sizes[size] = f"{prefix[1]}CRYPTO_{size}"
    for operation in OPERATIONS:
        if prefixed := re.search(rf"\b(\w+crypto_kem_{operation})\s*\(", code):
            functions[operation] = prefixed[1]
        elif not re.search(rf"\bcrypto_kem_{operation}\b", code):
            undeclared.append(operation)
    return sizes, functions, undeclared


def runner_api(recipe: Recipe, headers: list[str]) -> str:
    """The api.h that the runner includes."""
    lines = [f"#include <{header}>" for header in headers if header != "api.h"]
    if "api.h" in headers:  # the next along the include path, since this is one too
        lines.insert(0, "#include_next <api.h>")
    for size, value in recipe.sizes.items():
        lines += _alias(f"CRYPTO_{size}", str(value))
    for operation in OPERATIONS:
        name = f"crypto_kem_{operation}"
        if operation in recipe.functions:
            lines += _alias(name, recipe.functions[operation])
        if operation in recipe.undeclared or not headers:
            pointers = ["void *" for _ in KEM.functions[operation].operands]
            lines.append(f"int {name}({', '.join(pointers)});")
    return "\n".join(lines) + "\n"


def _alias(name: str, meaning: str) -> list[str]:
    return [] if name == meaning else [f"#undef {name}", f"#define {name} {meaning}"]


def supercop_scheme_header(name: str) -> str:
    """crypto_kem_sntrup761.h, say, which gives each of crypto_kem.h's names a second spelling."""
    aliases = [f"#define {Path(name).stem}_{x} crypto_kem_{x}\n" for x in (*SIZES, *OPERATIONS)]
    return "".join(['#include "compat/supercop/crypto_kem.h"\n', *aliases])


def exported_kernels(survey: Survey, reference_kernels: list[str]) -> list[str]:
    """The reference's kernels that api.h declares too, as an export does, under any prefix."""
    names = [re.split(r"[=(]", kernel)[0] for kernel in reference_kernels]
    found = {name: re.search(rf"\b((?:\w+_)?{name})\s*\(", survey.api.live) for name in names}
    return [f"{name}={match[1]}" for name, match in found.items() if match]
