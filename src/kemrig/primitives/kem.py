"""Key encapsulation, with NIST's interface. common/runner/primitives/kem.h makes the calls."""

from collections.abc import Sequence

from kemrig.primitives.primitive import Buffer, Contents, Function, Primitive


def _secrets_agree(outputs: Sequence[Contents]) -> bool:
    _, sent, received = outputs
    return sent["ss"] == received["ss"]


KEM = Primitive(
    name="kem",
    directory="crypto_kem",
    buffers={
        "pk": Buffer("public key"),
        "sk": Buffer("secret key", secret=True),
        "ct": Buffer("ciphertext"),
        "ss": Buffer("shared secret", secret=True),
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
    title="KEM",
    pqm4_heading="Key Encapsulation Schemes",
    sizes_heading="Keys and ciphertexts",
    ranked_by=("enc", "dec"),
    transmitted=("pk", "ct"),
)
