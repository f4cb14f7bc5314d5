"""The headers that join a drop-in's names to the runner's."""

import re
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.primitives.kem import KEM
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


def runner_api(survey: Survey, headers: list[Path]) -> str:
    """The api.h that the runner includes. `headers` are the places of api_headers."""
    code = "\n".join(file.live for file in api_headers(survey))
    lines = [f'#include "../{header}"' for header in headers]
    sizes = re.search(r"define\s+(\w+)CRYPTO_PUBLICKEYBYTES\b", code)
    for size in SIZES:
        if not survey.mentions(rf"define\s+\w*CRYPTO_{size}\b"):
            raise BuildError(f"{survey.api.path} does not define CRYPTO_{size}", "define it there")
        if sizes:
            lines += _alias(f"CRYPTO_{size}", f"{sizes[1]}CRYPTO_{size}")
    for operation in OPERATIONS:
        name = f"crypto_kem_{operation}"
        if prefixed := re.search(rf"\b(\w+{name})\s*\(", code):
            lines += _alias(name, prefixed[1])
        elif not re.search(rf"\b{name}\b", code):
            pointers = ["void *" for _ in KEM.functions[operation].operands]
            lines.append(f"int {name}({', '.join(pointers)});")
    return "\n".join(lines) + "\n"


def _alias(name: str, meaning: str) -> list[str]:
    return [f"#ifndef {name}", f"#define {name} {meaning}", "#endif"]


def supercop_scheme_header(name: str) -> str:
    """crypto_kem_sntrup761.h, say, which gives each of crypto_kem.h's names a second spelling."""
    aliases = [f"#define {Path(name).stem}_{x} crypto_kem_{x}\n" for x in (*SIZES, *OPERATIONS)]
    return "".join(['#include "compat/supercop/crypto_kem.h"\n', *aliases])


def exported_kernels(survey: Survey, reference_kernels: list[str]) -> list[str]:
    """The reference's kernels that api.h declares too, as an export does, under any prefix."""
    names = [re.split(r"[=(]", kernel)[0] for kernel in reference_kernels]
    found = {name: re.search(rf"\b((?:\w+_)?{name})\s*\(", survey.api.live) for name in names}
    return [f"{name}={match[1]}" for name, match in found.items() if match]
