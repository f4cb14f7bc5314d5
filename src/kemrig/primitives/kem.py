"""Key encapsulation, with NIST's interface. common/runner/primitives/kem.h makes the calls."""

import re
from collections.abc import Sequence

from kemrig.primitives.primitive import Buffer, CFunction, Contents, Function, Primitive, Sizes

ML_KEM_SIZES: dict[str, Sizes] = {  # FIPS 203, table 3
    "ML-KEM-512": {"pk": 800, "sk": 1632, "ct": 768, "ss": 32},
    "ML-KEM-768": {"pk": 1184, "sk": 2400, "ct": 1088, "ss": 32},
    "ML-KEM-1024": {"pk": 1568, "sk": 3168, "ct": 1568, "ss": 32},
}
# Schemes whose portable code is far quicker than their sizes suggest: seconds for any operation.
_QUICK = {r"ml-kem-\d+|kyber\d+": 100e-6, r"(light|fire)?saber": 300e-6}
_QUICK_KEYS = r"ntrulpr\d+|hqc.*|frodo.*"  # these invert nothing to make a key


def _secrets_agree(outputs: Sequence[Contents]) -> bool:
    _, sent, received = outputs
    return sent["ss"] == received["ss"]


def _nominal_seconds(scheme: str, sizes: Sizes) -> dict[str, float]:
    """Portable code multiplies in quadratic time, or else goes through a large key."""
    for pattern, seconds in _QUICK.items():
        if re.fullmatch(pattern, scheme):
            return {"keypair": seconds, "enc": seconds, "dec": seconds}
    smaller, larger = sorted((sizes["pk"], sizes["ct"]))
    seconds = 1e-9 * smaller**2 + 100e-9 * larger
    keys = seconds if re.fullmatch(_QUICK_KEYS, scheme) else 9 * seconds
    return {"keypair": keys, "enc": seconds, "dec": seconds}


KEM = Primitive(
    name="kem",
    directory="crypto_kem",
    short_directory="kem",
    buffers={
        "pk": Buffer("public key", "PUBLICKEYBYTES"),
        "sk": Buffer("secret key", "SECRETKEYBYTES", secret=True),
        "ct": Buffer("ciphertext", "CIPHERTEXTBYTES"),
        "ss": Buffer("shared secret", "BYTES", secret=True),
    },
    functions={
        "keypair": Function(
            "Key Generation", {"pk": "out", "sk": "out"}, ("keygen", "key generation")
        ),
        "enc": Function(
            "Encapsulation", {"ct": "out", "ss": "out", "pk": "in"}, ("encaps", "encapsulation")
        ),
        "dec": Function(
            "Decapsulation", {"ss": "out", "ct": "in", "sk": "in"}, ("decaps", "decapsulation")
        ),
    },
    agrees=_secrets_agree,
    c_functions={
        "keypair": CFunction("crypto_kem_keypair", ("void *",) * 2, "keypair"),
        "enc": CFunction("crypto_kem_enc", ("void *",) * 3, "enc"),
        "dec": CFunction("crypto_kem_dec", ("void *",) * 3, "dec"),
    },
    nominal_seconds=_nominal_seconds,
    title="KEM",
    noun="KEM",
    pqm4_heading="Key Encapsulation Schemes",
    sizes_heading="Keys and ciphertexts",
    ranked_by=("enc", "dec"),
    transmitted=("pk", "ct"),
)
