"""The headers that join a drop-in's names to the runner's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kemrig.primitives.kem import KEM
from kemrig.variants.dropin.recipe import Recipe

SIZES = ("PUBLICKEYBYTES", "SECRETKEYBYTES", "CIPHERTEXTBYTES", "BYTES")
OPERATIONS = KEM.operation_names


@dataclass(frozen=True)
class Names:
    """What some headers call the sizes and the functions."""

    headers: list[str]
    sizes: dict[str, int | str]
    functions: dict[str, str]  # those that have a prefix
    undeclared: list[str]
    kernels: dict[str, str]  # the reference's that they declare too, as an export does

    @property
    def unsized(self) -> list[str]:
        return [size for size in SIZES if size not in self.sizes]

    def overruled(
        self, sizes: Mapping[str, int | str], functions: Mapping[str, str], code: str
    ) -> "Names":
        undeclared = [operation for operation in self.undeclared if operation not in functions]
        undeclared += [op for op, name in functions.items() if not re.search(rf"\b{name}\b", code)]
        return replace(
            self,
            sizes={**self.sizes, **sizes},
            functions={**self.functions, **functions},
            undeclared=undeclared,
        )


def names_in(code: str, headers: list[str], kernels: Sequence[str]) -> Names:
    """`code` is the headers as `cc -E -dD` prints them."""
    macros = re.findall(r"(?m)^#define (\w+)", code)
    declarations = re.sub(r"(?m)^#.*", "", code)
    prefixes = [m.removesuffix(f"CRYPTO_{SIZES[0]}") for m in macros if f"CRYPTO_{SIZES[0]}" in m]
    prefix = min(prefixes, key=len, default="")
    sizes: dict[str, int | str] = {
        size: f"{prefix}CRYPTO_{size}" for size in SIZES if f"{prefix}CRYPTO_{size}" in macros
    }
    functions, undeclared = {}, []
    for operation in OPERATIONS:
        name = f"crypto_kem_{operation}"
        declared = re.findall(rf"\b(\w*{name})\s*\(", declarations)
        if name in macros or name in declared:
            continue
        if declared:
            functions[operation] = declared[0]
        else:
            undeclared.append(operation)
    found = {name: re.search(rf"\b((?:\w+_)?{name})\s*\(", declarations) for name in kernels}
    is_api_alone = len(headers) == 1  # other headers may lead to its inner functions
    exported = {name: match[1] for name, match in found.items() if match and is_api_alone}
    return Names(headers, sizes, functions, undeclared, exported)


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


def caller() -> str:
    """C that calls each operation, so that its object asks for their symbols."""
    calls = [
        f"crypto_kem_{operation}({', '.join('p' for _ in KEM.functions[operation].operands)});"
        for operation in OPERATIONS
    ]
    return f"void kemrig_probe(void *p) {{ {' '.join(calls)} }}\n"


def supercop_scheme_header(name: str) -> str:
    """crypto_kem_sntrup761.h, say, which gives each of crypto_kem.h's names a second spelling."""
    aliases = [f"#define {Path(name).stem}_{x} crypto_kem_{x}\n" for x in (*SIZES, *OPERATIONS)]
    return "".join(['#include "compat/supercop/crypto_kem.h"\n', *aliases])
