"""OpenSSH's one-file sntrup761.c, in a checkout that need not be configured, or alone."""

import re
from collections.abc import Iterable
from pathlib import Path

from kemrig.primitives.kem import KEM
from kemrig.variants.dropin import provided
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.dropin.text import read

_PREFIX = "crypto_kem_sntrup761"
_SIZES = {"PUBLICKEYBYTES": 1158, "SECRETKEYBYTES": 1763, "CIPHERTEXTBYTES": 1039, "BYTES": 32}
# The file marks its public values, and then defines the mark as nothing.
_EMPTY_DECLASSIFY = re.compile(r"(?m)^#define crypto_declassify\(.*$")

_CRYPTO_API = "".join(
    [
        '#include <stdint.h>\n#include "randombytes.h"\n#include "crypto_hash_sha512.h"\n',
        *(
            f"typedef {sign}int{bits}_t crypto_{sign}int{bits};\n"
            for sign in ("", "u")
            for bits in (8, 16, 32, 64)
        ),
        *(f"#define {_PREFIX}_{name} {size}\n" for name, size in _SIZES.items()),
    ]
)
_HEADERS = {"includes.h": "#define USE_SNTRUP761X25519 1\n", "crypto_api.h": _CRYPTO_API}
# OpenSSH defines these in its key exchange.
_OPTBLOCKERS = "#include <stdint.h>\n" + "".join(
    f"__attribute__((weak)) volatile int{bits}_t crypto_int{bits}_optblocker = 0;\n"
    for bits in (16, 32, 64)
)


def with_marks(sources: Iterable[Path]) -> dict[Path, str]:
    """New text for those that define the mark as nothing. The line stays under its own #if."""
    texts = {source: read(source) for source in sources}
    return {
        source: _EMPTY_DECLASSIFY.sub('#include "crypto_declassify.h"', text)
        for source, text in texts.items()
        if _EMPTY_DECLASSIFY.search(text)
    }


def recognise(request: Request) -> Recipe | None:
    source = request.path
    if (source / "crypto_api.h").is_file():  # the checkout
        source = source / "sntrup761.c"
    if source.suffix != ".c" or not source.is_file():
        return None
    text = read(source)  # it only picks the layout: another file would fail to build with this
    if '"crypto_api.h"' not in text or f"{_PREFIX}_keypair" not in text:
        return None

    beside = {source.with_name(name): ours for name, ours in _HEADERS.items()}
    replaced = {path: ours for path, ours in beside.items() if path.is_file()}
    borrowed = ("crypto_hash_sha512.h", "crypto_declassify.h")
    return Recipe(
        sources=[source],
        supplied={
            **_HEADERS,
            **{name: provided.HEADERS[name] for name in borrowed},
            "optblockers.c": _OPTBLOCKERS,
        },
        replaced=replaced | with_marks([source]),
        sizes=_SIZES,
        functions={operation: f"{_PREFIX}_{operation}" for operation in KEM.c_functions},
        notes=["OpenSSH's file, on kemrig's SHA-512 in place of libcrypto's"],
    )
