"""The ways in which libraries offer a scheme. Each function lists those of one kind."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kemrig.primitives.kem import KEM
from kemrig.primitives.sign import ML_DSA_SIZES, SIGN, SLH_DSA_SIZES
from kemrig.variants.libraries.contents import Library
from kemrig.variants.libraries.liboqs_headers import schemes_installed_with

_OPENSSL_FUNCTIONS = {"EVP_PKEY_encapsulate", "EVP_PKEY_fromdata", "OSSL_PROVIDER_load_ex"}
_OTHER_SCHEME = "90s|lightsaber|firesaber"  # as in kyber_768_90s and saber_lightsaber
_LIBOQS_INCLUDES = (
    "liboqs: includes its choice of code for the processor, and any heap that it uses"
)
_NIST_NAMES = ("keypair", "enc", "dec")
_DETACHED = ("keypair", "signature", "verify")
_DETACHED_IN_CONTEXT = ("keypair", "signature_ctx", "verify_ctx")
_STANDARD_SIGNATURES = ML_DSA_SIZES | SLH_DSA_SIZES  # they alone take a context
_STANDARD_IN_LIBOQS = {
    name.lower().replace("-", "_"): sizes for name, sizes in _STANDARD_SIGNATURES.items()
}


@dataclass(frozen=True)
class Interface:
    name: str  # the library's own for the scheme; it may say more, or nothing
    glue: str  # a file of common/compat/libraries/, without its .c
    includes: str  # what a figure includes
    functions: Mapping[str, str] = field(default_factory=dict)  # by the glue's macro for each
    sizes: Mapping[str, int] = field(default_factory=dict)  # of the primitive's buffers, in order
    forms: Sequence[str] = _NIST_NAMES  # the keys of the functions that the glue defines

    def is_for(self, scheme: str) -> bool:
        """Whole words of its name spell the scheme, however the two are punctuated.

        Only a prefix goes on after that. In liboqs, ov_Ip_pkc is another scheme than ov_Ip.
        """
        spelling = "[_-]?".join(re.findall("[a-z0-9]", scheme.lower()))
        ending = rf"($|_(?!{_OTHER_SCHEME}))" if self.glue == "nist" else "$"
        return bool(re.search(rf"(^|_){spelling}{ending}", self.name.lower()))

    @property
    def is_anonymous(self) -> bool:
        """Every scheme's name has a number, but for Saber's."""
        return self.glue == "nist" and not re.search(r"\d{3}|saber", self.name.lower())


def _triples(
    library: Library, pattern: str, suffixes: Sequence[str]
) -> Iterator[tuple[str, list[str]]]:
    """For each prefix that has all three functions: the pattern's group, and their names."""
    for symbol in sorted(library.defined):
        if found := re.fullmatch(pattern + suffixes[0], symbol, re.ASCII):
            names = [symbol.removesuffix(suffixes[0]) + suffix for suffix in suffixes]
            if library.defined.issuperset(names):
                yield found[1], names


def _by_macro(forms: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    return dict(zip(map(str.upper, forms), names, strict=True))


def _liboqs_hashes(library: Library) -> dict[str, str]:
    hashes = {"SHA3_256": "OQS_SHA3_sha3_256", "SHAKE128_X4": "OQS_SHA3_shake128_x4"}
    hashes["SHA2_256"] = "OQS_SHA2_sha256"
    return {macro: name for macro, name in hashes.items() if name in library.defined}


def _liboqs(library: Library) -> Iterator[Interface]:
    sizes = schemes_installed_with(library.path, KEM)
    for name, names in _triples(library, r"OQS_KEM_(\w+)_", ("keypair", "encaps", "decaps")):
        functions = _by_macro(_NIST_NAMES, names) | _liboqs_hashes(library)
        yield Interface(name, "liboqs", _LIBOQS_INCLUDES, functions, sizes.get(name, {}))


def _liboqs_signatures(library: Library) -> Iterator[Interface]:
    """Those that keep a state are left out."""
    installed = schemes_installed_with(library.path, SIGN)
    found = _triples(library, r"OQS_SIG_(?!STFL)(\w+)_", ("keypair", "sign", "verify"))
    for theirs, names in found:
        name, forms = theirs.replace("slh_dsa_pure", "slh_dsa"), _DETACHED
        in_context = [f"{each}_with_ctx_str" for each in names[1:]]
        if name in _STANDARD_IN_LIBOQS and library.defined.issuperset(in_context):
            names, forms = [names[0], *in_context], _DETACHED_IN_CONTEXT
        functions = _by_macro(forms, names) | _liboqs_hashes(library)
        sizes = _STANDARD_IN_LIBOQS.get(name) or installed.get(theirs, {})
        yield Interface(name, "liboqs", _LIBOQS_INCLUDES, functions, sizes, forms)


def _libntruprime(library: Library) -> Iterator[Interface]:
    includes = "libntruprime: includes the jump to the code that it chose for the processor"
    for name, names in _triples(library, r"ntruprime_kem_([a-z]+\d+)_", _NIST_NAMES):
        yield Interface(name, "libntruprime", includes, _by_macro(_NIST_NAMES, names))


def _openssl(library: Library) -> Iterator[Interface]:
    """Its algorithms have no symbols. Its provider has a list of names for each."""
    includes = (
        "OpenSSL's EVP, from bytes to bytes: every call makes and frees its key object, so enc and "
        "dec include parsing the key and expanding its matrix; the pairwise test on import is off"
    )
    if library.defined >= _OPENSSL_FUNCTIONS:
        for size in (512, 768, 1024):
            if f"ML-KEM-{size}:MLKEM{size}".encode() in library.content:
                yield Interface(f"ML-KEM-{size}", "openssl", includes)


def _openssl_signatures(library: Library) -> Iterator[Interface]:
    includes = (
        "OpenSSL's EVP, from bytes to bytes: every call makes and frees its key object, so sign "
        "includes importing the secret key, from which OpenSSL computes ML-DSA's public one"
    )
    if library.defined >= {*_OPENSSL_FUNCTIONS, "EVP_PKEY_sign_message_init"}:
        for name, sizes in _STANDARD_SIGNATURES.items():
            if f"{name}:".encode() in library.content:
                yield Interface(name, "openssl_sign", includes, {}, sizes, _DETACHED_IN_CONTEXT)


def _nist(library: Library) -> Iterator[Interface]:
    for prefix, names in _triples(library, r"(\w+)_", _NIST_NAMES):
        if "indcpa" not in prefix.lower() and "owcpa" not in prefix.lower():
            functions = _by_macro(_NIST_NAMES, names)
            yield Interface(prefix, "nist", f"the library's {prefix}_* functions alone", functions)


@dataclass(frozen=True)
class Glue:
    """What common/compat/libraries/ can call, for one primitive."""

    kinds: Sequence[Callable[[Library], Iterator[Interface]]]
    advice: str  # for a library of no such kind

    def interfaces_of(self, library: Library) -> list[Interface]:
        """Those of the first kind that it has."""
        return next((found for kind in self.kinds if (found := list(kind(library)))), [])


GLUE = {
    KEM: Glue(
        # liboqs holds PQClean's functions too, but its users call its own.
        (_liboqs, _libntruprime, _openssl, _nist),
        "give liboqs, libntruprime, the libcrypto of OpenSSL 3.5 or later, or a library that "
        "exports crypto_kem_keypair, crypto_kem_enc and crypto_kem_dec, under any prefix",
    ),
    SIGN: Glue(
        (_liboqs_signatures, _openssl_signatures),
        "give liboqs, the libcrypto of OpenSSL 3.5 or later, the source directory, or an adapter "
        "with LDLIBS, the sizes and the functions",
    ),
}
