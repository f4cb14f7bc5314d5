"""The signs that code computes a hash or a cipher itself. mk/hashes.txt lists most of them."""

import functools
import re
from collections.abc import Iterable, Set
from pathlib import Path

from kemrig.core.workspace import TREE

_INSTRUCTION = r"\b(_mm\d*_aesenc|vaeseq_|_mm_sha256rnds|vsha(256|512)hq_)"


@functools.cache
def _signs() -> tuple[str, str]:
    """The pattern of every hash's names, and that of their constants."""
    lines = (TREE / "mk" / "hashes.txt").read_text().splitlines()
    _, names, constants = zip(*(row.split() for row in lines if row[0] != "#"), strict=True)
    return "|".join(names), "|".join(constants)


def _names_one(name: str) -> bool:
    names, _ = _signs()
    return bool(re.search(names, name.lower()))


def shows_a_primitive(code: str) -> bool:
    """Whether it has the constants or the instructions of a hash or a cipher."""
    _, constants = _signs()
    return bool(re.search(f"{constants}|{_INSTRUCTION}", code.lower()))


def is_named_for_one(source: Path) -> bool:
    """FrodoKEM's matrix_aes.c multiplies matrices, and is named for the cipher that it calls."""
    return _names_one(source.stem) and not re.search("matrix|frodo", source.stem)


def is_a_wrapper(defines: Set[str], uses: Iterable[str]) -> bool:
    """By its object's symbols: whether a source that is named for a hash leaves that to others."""
    return not defines or any(map(_names_one, uses))
