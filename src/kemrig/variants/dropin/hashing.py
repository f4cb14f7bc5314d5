"""Finds a drop-in's own hashes, and marks them in a copy that only the hashing build compiles."""

import re

from kemrig.variants.dropin.text import File, Function, macros_in

# For each share of common/share.h: the names of its files and functions, and one of its constants.
_SHARES = {
    "SHARE_SHA3": (r"keccak|fips202|shake|sha3(?!84)", "8000000080008081"),
    "SHARE_SHA2": (r"sha_?(2|384|512)", "428a2f98"),
    "SHARE_AES": (r"aes|rijndael", "0x63, 0x7c, 0x77"),
}
_INSTRUCTION = re.compile(r"\b(_mm\d*_aesenc|vaeseq_|_mm_sha256rnds|vsha(256|512)hq_)")


def _share_named(name: str) -> str | None:
    return next((s for s, (names, _) in _SHARES.items() if re.search(names, name, re.I)), None)


def _share_of_file(file: File) -> str | None:
    if any("crypto_kem" in name for name in file.exports):
        return None
    code = file.live.lower()
    by_constant = (share for share, (_, constant) in _SHARES.items() if constant in code)
    return _share_named(file.path.stem) or next(by_constant, None)


def _share_of(function: Function, of_file: str | None) -> str | None:
    """Small inner functions stay unmarked, or the marks would be what is measured."""
    name = re.sub(r"^PQCLEAN_[A-Z0-9]+_[A-Z0-9]+_", "", function.name)
    if "crypto_kem" in name:
        return None
    if not function.static:
        return _share_named(name) or of_file
    loops = re.search(r"\b(for|while)\b", function.body)
    return _share_named(name) if loops and not of_file else None


def marked(file: File) -> str | None:
    """The file with SHARE_SCOPE opening each hash function, if it has any."""
    of_file, text = _share_of_file(file), file.text
    for function in reversed(file.functions):
        if share := _share_of(function, of_file):
            text = f"{text[: function.start]} SHARE_SCOPE({share});{text[function.start :]}"
    return None if text == file.text else text


def holds_a_primitive(file: File) -> bool:
    """Whether it computes a hash or a cipher itself, rather than wrapping one from elsewhere."""
    code = file.live.lower()
    if any(constant in code for _, constant in _SHARES.values()) or _INSTRUCTION.search(code):
        return True
    if not _share_named(file.path.stem) or file.path.suffix not in (".c", ".S", ".s"):
        return False
    if file.is_assembly:
        return bool(file.exports)
    return bool(file.functions) and not any(map(_share_named, file.calls - macros_in(file.live)))
