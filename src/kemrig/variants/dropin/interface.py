"""The headers that join a drop-in's names to the runner's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kemrig.primitives.primitive import CFunction, Primitive
from kemrig.variants.dropin.recipe import Recipe

_EXPANDED = "kemrig_expands_"


@dataclass(frozen=True)
class Names:
    """What some headers call the sizes and the functions."""

    headers: list[str]
    sizes: dict[str, int | str]
    functions: dict[str, str]  # by the keys of Primitive.c_functions
    undeclared: list[str]
    kernels: dict[str, str]  # the reference's that they declare too, as an export does

    def unsized(self, primitive: Primitive) -> list[str]:
        return [size for size in primitive.size_macros if size not in self.sizes]

    def overruled(
        self,
        primitive: Primitive,
        sizes: Mapping[str, int | str],
        functions: Mapping[str, str],
        code: str,
    ) -> "Names":
        """A function that is named displaces all that were found for the same operation."""
        served = {primitive.c_functions[key].serves for key in functions}
        kept = [key for key, f in primitive.c_functions.items() if f.serves not in served]
        undeclared = [key for key in self.undeclared if key in kept]
        undeclared += [
            key for key, name in functions.items() if not re.search(rf"\b{name}\b", code)
        ]
        return replace(
            self,
            sizes={**self.sizes, **sizes},
            functions={**{k: name for k, name in self.functions.items() if k in kept}, **functions},
            undeclared=undeclared,
        )


def usual_functions(primitive: Primitive) -> dict[str, CFunction]:
    """NIST's, one for each operation."""
    return _first_for(primitive, primitive.operation_names)


def _first_for(primitive: Primitive, operations: Iterable[str]) -> dict[str, CFunction]:
    functions = primitive.c_functions.items()
    return dict(next(each for each in functions if each[1].serves == name) for name in operations)


def has_several_forms(primitive: Primitive) -> bool:
    return len(primitive.c_functions) > len(primitive.functions)


def probe(headers: Iterable[str], primitive: Primitive) -> str:
    """C that includes these places of a mirror. Preprocessed, it shows what each name means."""
    lines = [f"#include <../{place}>\n" for place in headers]
    lines += [f"{_EXPANDED}{f.name} {f.name}\n" for f in primitive.c_functions.values()]
    return "".join(lines)


def expanded_in(code: str) -> dict[str, str]:
    return dict(re.findall(rf"{_EXPANDED}(\w+) (\w+)", code))


def functions_in(code: str, primitive: Primitive) -> dict[str, str]:
    """The name of each function that the code declares, or defines as a macro."""
    expanded = expanded_in(code)
    declarations = re.sub(r"(?m)^\s*#.*", "", code)
    is_ambiguous = has_several_forms(primitive)
    found = {}
    for key, function in primitive.c_functions.items():
        for name in filter(None, (function.name, function.also_named)):
            own = expanded.get(name, name)
            # Each is the name to call it by, and its parameters.
            forms = [(name, p) for p in re.findall(rf"\b{own}\s*\(([^;{{]*)", declarations)]
            forms += [(name, p) for p in re.findall(rf"define {own}\((.*?)\)", code)]
            if own != name and not is_ambiguous:
                forms.append((name, ""))
            forms += re.findall(rf"\b(\w+{name})\s*\(([^;{{]*)", declarations)
            if is_ambiguous:
                forms = [form for form in forms if _count(form[1]) == len(function.parameters)]
            if forms:
                found[key] = forms[0][0]
                break
    return found


def _count(parameters: str) -> int:
    """Of a list that may run on past its closing bracket."""
    inner = re.sub(r"\([^()]*\)", "", parameters)
    return inner.partition(")")[0].count(",") + 1


def names_in(code: str, headers: list[str], kernels: Sequence[str], primitive: Primitive) -> Names:
    """`code` is a `probe`, as `cc -E -dD` prints them."""
    macros = re.findall(r"(?m)^#define (\w+)", code)
    declarations = re.sub(r"(?m)^#.*", "", code)
    first = f"CRYPTO_{primitive.size_macros[0]}"
    prefix = min((m.removesuffix(first) for m in macros if first in m), key=len, default="")
    sizes: dict[str, int | str] = {
        size: f"{prefix}CRYPTO_{size}"
        for size in primitive.size_macros
        if f"{prefix}CRYPTO_{size}" in macros
    }
    functions = functions_in(code, primitive)
    served = {primitive.c_functions[key].serves for key in functions}
    undeclared = list(_first_for(primitive, (o for o in primitive.functions if o not in served)))
    found = {name: re.search(rf"\b((?:\w+_)?{name})\s*\(", declarations) for name in kernels}
    is_api_alone = len(headers) == 1  # other headers may lead to its inner functions
    exported = {name: match[1] for name, match in found.items() if match and is_api_alone}
    return Names(headers, sizes, functions, undeclared, exported)


def _called(recipe: Recipe, primitive: Primitive) -> dict[str, CFunction]:
    """Those that the recipe names, and the usual one for any operation that they leave out."""
    functions = primitive.c_functions.items()
    named = {key: function for key, function in functions if key in recipe.functions}
    served = {function.serves for function in named.values()}
    return named | _first_for(primitive, (o for o in primitive.functions if o not in served))


def runner_api(recipe: Recipe, headers: list[str], primitive: Primitive) -> str:
    """The api.h that the runner includes."""
    lines = [f"#include <{header}>" for header in headers if header != "api.h"]
    if "api.h" in headers:  # the next along the include path, since this is one too
        lines.insert(0, "#include_next <api.h>")
    for size, value in recipe.sizes.items():
        lines += _alias(f"CRYPTO_{size}", str(value))
    for key, function in _called(recipe, primitive).items():
        lines += _alias(function.name, recipe.functions.get(key, function.name))
        if key in recipe.undeclared or not headers:
            lines.append(f"int {function.name}({', '.join(function.parameters)});")
        lines.append(f"#define KEMRIG_HAS_{key}")
    return "\n".join(lines) + "\n"


def _alias(name: str, meaning: str) -> list[str]:
    return [] if name == meaning else [f"#undef {name}", f"#define {name} {meaning}"]


def caller(recipe: Recipe, primitive: Primitive) -> str:
    """C that calls each function, so that its object asks for their symbols."""
    calls = [
        f"{function.name}({', '.join('p' for _ in function.parameters)});"
        for function in _called(recipe, primitive).values()
    ]
    return f"void kemrig_probe(void *p) {{ {' '.join(calls)} }}\n"


def supercop_scheme_header(name: str, primitive: Primitive) -> str:
    """crypto_kem_sntrup761.h, say, which gives each of crypto_kem.h's names a second spelling."""
    common = primitive.directory
    suffixes = [f"_{size}" for size in primitive.size_macros]
    suffixes += [f.name.removeprefix(common) for f in usual_functions(primitive).values()]
    aliases = [f"#define {Path(name).stem}{suffix} {common}{suffix}\n" for suffix in suffixes]
    return "".join([f'#include "compat/supercop/{common}.h"\n', *aliases])
