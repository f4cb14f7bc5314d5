"""What SUPERCOP generates for a primitive, and our own primitives under its names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kemrig.variants.dropin import provided
from kemrig.variants.dropin.layouts.supercop_tree import Implementation, Subroutine, Tree
from kemrig.variants.dropin.provided import Provided
from kemrig.variants.dropin.recipe import Part, Recipe
from kemrig.variants.dropin.text import read

_OUT, _IN, _LENGTH = "unsigned char *", "const unsigned char *", "unsigned long long "
# For each operation, the suffix of each function, with its result and its parameters.
_FUNCTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "crypto_core": {"": ("int", _OUT, _IN, _IN, _IN)},
    "crypto_decode": {"": ("void", "void *", _IN)},
    "crypto_encode": {"": ("void", _OUT, "const void *")},
    "crypto_hash": {"": ("int", _OUT, _IN, _LENGTH)},
    "crypto_hashblocks": {"": ("int", _OUT, _IN, _LENGTH)},
    "crypto_sort": {"": ("void", "void *", "long long ")},
    "crypto_stream": {
        "": ("int", _OUT, _LENGTH, _IN, _IN),
        "_xor": ("int", _OUT, _IN, _LENGTH, _IN, _IN),
    },
    "crypto_verify": {"": ("int", _IN, _IN)},
    "crypto_xof": {"": ("int", _OUT, "long long ", _IN, "long long ")},
}


_HARNESS_HEADERS = ("crypto_int", "crypto_uint", "libkeccak")  # that we have too


class StandIn(NamedTuple):
    """One of our primitives. Parameters are named a, b, c and so on."""

    header: Provided
    sizes: str  # as its api.h would define them
    call: str = ""  # if the header has no function of SUPERCOP's name


def _keccak(call: str, size: int = 0) -> StandIn:
    sizes = f"#define CRYPTO_BYTES {size}\n" if size else ""
    return StandIn(provided.HEADERS["fips202.h"], sizes, call)


def _same_name(name: str, **sizes: int) -> tuple[str, StandIn]:
    text = "".join(f"#define CRYPTO_{size} {value}\n" for size, value in sizes.items())
    return name, StandIn(provided.HEADERS[f"{name}.h"], text)


STAND_INS = dict(
    [
        _same_name("crypto_hash_sha256", BYTES=32),
        _same_name("crypto_hash_sha512", BYTES=64),
        _same_name("crypto_sort_int32", BYTES=4),
        _same_name("crypto_sort_uint32", BYTES=4),
        _same_name("crypto_stream_aes256ctr", KEYBYTES=32, NONCEBYTES=16),
        ("crypto_hash_sha3256", _keccak("sha3_256(a, b, c)", 32)),
        ("crypto_hash_sha3512", _keccak("sha3_512(a, b, c)", 64)),
        ("crypto_hash_shake128", _keccak("shake128(a, 168, b, c)", 168)),
        ("crypto_hash_shake256", _keccak("shake256(a, 136, b, c)", 136)),
        ("crypto_xof_shake128", _keccak("shake128(a, b, c, d)")),
        ("crypto_xof_shake256", _keccak("shake256(a, b, c, d)")),
    ]
)


def namespace(primitive: Subroutine) -> str:
    """A build has one implementation of each primitive, so all of them can have this one."""
    return f"{primitive}_chosen"


def namespace_definitions(top: str) -> list[str]:
    return [
        *(f"{mark}CRYPTO_NAMESPACETOP={mark}{top}" for mark in ("", "_")),
        *(
            f"{mark}CRYPTO_{kind}(name)={mark}{top}_##name"
            for mark in ("", "_")
            for kind in ("NAMESPACE", "SHARED_NAMESPACE")
        ),
        "CRYPTO_ALIGN(bytes)=__attribute__((aligned(bytes)))",
    ]


def _callers_header(primitive: Subroutine, api: str) -> str:
    """crypto_hash_sha512.h, say. `api` is the text of an implementation's api.h, which is copied
    with its #ifs, for the compiler to read."""
    top = namespace(primitive)
    lines = [f"#ifndef {primitive}_H", f"#define {primitive}_H"]
    lines.append(re.sub(r"\bCRYPTO_(?!\w*NAMESPACE)", f"{primitive}_", api))
    for suffix, (result, *parameters) in _FUNCTIONS[primitive.operation].items():
        lines.append(f"#define {primitive}{suffix} {top}{suffix}")
        lines.append(f"{result} {top}{suffix}({', '.join(parameters)});")
    return "\n".join([*lines, "#endif\n"])


def _alias_header(alias: str, primitive: Subroutine, api: str) -> str:
    """Gives each of the primitive's names another prefix, such as crypto_hash."""
    sizes = sorted(set(re.findall(r"define\s+CRYPTO(_\w+)", api)))
    suffixes = [*_FUNCTIONS[primitive.operation], *sizes]
    aliases = [f"#define {alias}{end} {primitive}{end}\n" for end in suffixes]
    return "".join([f'#include "{primitive}.h"\n', *aliases])


def _stand_in(primitive: Subroutine) -> Part:
    ours = STAND_INS[str(primitive)]
    lines = ['#include "ours.h"']
    for suffix, (result, *types) in _FUNCTIONS[primitive.operation].items():
        names = "abcde"[: len(types)]
        parameters = ", ".join(kind + name for kind, name in zip(types, names, strict=True))
        call = ours.call or f"{primitive}{suffix}({', '.join(names)})"
        ending = "return 0;" if result == "int" else ""
        lines.append(f"{result} {namespace(primitive)}{suffix}({parameters})")
        lines.append(f"{{ {call}; {ending} }}")
    text = "\n".join(lines) + "\n"
    return Part(supplied={"ours.h": ours.header, f"{primitive}.c": text})


def part_of(primitive: Subroutine, code: Implementation | None) -> Part:
    """None stands for our own."""
    if code is None:
        return _stand_in(primitive)
    own_header = _alias_header(primitive.operation, primitive, read(code.directory / "api.h"))
    return Part(
        sources=code.sources,
        definitions=namespace_definitions(namespace(primitive)),
        includes=[code.directory],
        supplied={f"{primitive.operation}.h": own_header},
    )


def harness(
    tree: Tree,
    callers: Sequence[Implementation],
    chosen: Iterable[Mapping[Subroutine, Implementation | None]],
) -> Recipe:
    """The headers that the callers leave to SUPERCOP, and the sources behind cryptoint's."""
    included = sorted({name for caller in callers for name in caller.headers})
    supplied: dict[str, str | Path | Provided] = {}
    for name in included:
        theirs = [tree.root / folder / name for folder in ("cryptoint", "include")]
        theirs = [path for path in theirs if path.is_file() and name not in provided.IMPOSED]
        if theirs:
            supplied[name] = theirs[0]
        elif name in provided.HEADERS and name.startswith((*provided.IMPOSED, *_HARNESS_HEADERS)):
            supplied[name] = provided.HEADERS[name]
    for need in Subroutine.behind(included):
        supplied[f"{need}.h"] = (
            f'#error "{need.operation}/{need.name}, or a primitive that it needs, is not in this '
            'SUPERCOP tree as C or assembly that builds for this processor: check it out"\n'
        )
    for choices in chosen:
        for primitive, code in choices.items():
            if not code and str(primitive) not in STAND_INS:
                continue
            api = read(code.directory / "api.h") if code else STAND_INS[str(primitive)].sizes
            supplied[f"{primitive}.h"] = _callers_header(primitive, api)
            alias = f"{primitive}_publicinputs"
            if f"{alias}.h" in included:
                supplied[f"{alias}.h"] = _alias_header(alias, primitive, api)
    optblockers = sorted(tree.root.glob("cryptoint/*[0-9]_optblocker.c"))
    return Recipe(sources=optblockers, flags=["-fwrapv"], supplied=supplied)
