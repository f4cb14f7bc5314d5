"""Signatures, with NIST's interface. common/runner/primitives/sign.h makes the calls.

`sign` makes a signed message, and `verify` opens it, as in pqm4 and SUPERCOP. A buffer whose
contents vary in length has room for the longest, and a second operand holds the length.
"""

import hashlib
from collections.abc import Sequence

from kemrig.primitives.operations import Operand
from kemrig.primitives.primitive import Buffer, CFunction, Contents, Function, Primitive, Sizes

MESSAGE_BYTES = 59  # in a round trip, as in pqm4's benchmarks
ML_DSA_SIZES: dict[str, Sizes] = {  # FIPS 204, table 2
    "ML-DSA-44": {"pk": 1312, "sk": 2560, "sig": 2420},
    "ML-DSA-65": {"pk": 1952, "sk": 4032, "sig": 3309},
    "ML-DSA-87": {"pk": 2592, "sk": 4896, "sig": 4627},
}
SLH_DSA_SIZES: dict[str, Sizes] = {  # FIPS 205, table 2
    f"SLH-DSA-{function}-{size}": {"pk": 2 * n, "sk": 4 * n, "sig": signature}
    for function in ("SHA2", "SHAKE")
    for size, n, signature in (
        ("128s", 16, 7856),
        ("128f", 16, 17088),
        ("192s", 24, 16224),
        ("192f", 24, 35664),
        ("256s", 32, 29792),
        ("256f", 32, 49856),
    )
}
_SHORT_KEY = 64  # bytes. It is a hash, so signing builds trees or simulates parties.
_SMALL_SPHINCS = [sizes["sig"] for name, sizes in SLH_DSA_SIZES.items() if name.endswith("s")]
_SIGNED, _MESSAGE, _SIGNED_LENGTH, _MESSAGE_LENGTH = 2, 3, 4, 5  # the runner's buffers


def length_of(content: bytes) -> bytes:
    """As the runner takes a length."""
    return len(content).to_bytes(4, "little")


def _other_operands(sizes: Sizes) -> list[Operand]:
    signed = sizes["sig"] + MESSAGE_BYTES
    return [
        Operand("sm", _SIGNED, "in", signed, length="smlen"),
        Operand("smlen", _SIGNED_LENGTH, "in", 1, "uint32"),
        Operand("m", _MESSAGE, "in", MESSAGE_BYTES, length="mlen"),
        Operand("mlen", _MESSAGE_LENGTH, "in", 1, "uint32"),
        # The interface gives it as much room as the signed message takes.
        Operand("opened", _MESSAGE, "in", signed, length="openedlen"),
        Operand("openedlen", _MESSAGE_LENGTH, "in", 1, "uint32"),
    ]


def _message(seed: int) -> Contents:
    message = hashlib.shake_128(b"message %d" % seed).digest(MESSAGE_BYTES)
    return {"m": message, "mlen": length_of(message)}


def _message_returns(operands: Sequence[Contents]) -> bool:
    _, signed, opened = operands
    return opened["openedlen"] == signed["mlen"] and opened["opened"].startswith(signed["m"])


def _nominal_seconds(scheme: str, sizes: Sizes) -> dict[str, float]:
    """Verifying hashes about as much as the signature is long, and goes through the key once."""
    verify = 200e-9 * sizes["sig"] + 10e-9 * sizes["pk"]
    sign = (30 if sizes["pk"] <= _SHORT_KEY else 5) * verify
    if sizes["sig"] in _SMALL_SPHINCS:
        sign = 2.0
    return {"keypair": sign, "sign": sign, "verify": verify}


def _c_functions() -> dict[str, CFunction]:
    pointer, size, long = "void *", "__SIZE_TYPE__", "unsigned long long"
    writing = (pointer, pointer, pointer)
    reading = (pointer, size, pointer)
    functions = {"keypair": CFunction("crypto_sign_keypair", (pointer, pointer), "keypair")}
    for key, name, first, length, serves in (
        ("sign", "crypto_sign", writing, long, "sign"),
        ("open", "crypto_sign_open", writing, long, "verify"),
        ("signature", "crypto_sign_signature", writing, size, "sign"),
        ("verify", "crypto_sign_verify", reading, size, "verify"),
    ):
        functions[key] = CFunction(name, (*first, length, pointer), serves)
        with_context = (*first, size, pointer, size, pointer)
        functions[f"{key}_ctx"] = CFunction(f"{name}_ctx", with_context, serves, also_named=name)
    # FIPS 204's internal functions: after the message come a prefix, any random bytes and the key.
    # A last flag, where there is one, says that the message is already hashed to mu.
    for key, parameters in (
        ("signature", (*writing, size, pointer, size, pointer, pointer)),
        ("verify", (*reading, size, pointer, size, pointer)),
    ):
        name = f"crypto_sign_{key}_internal"
        functions[f"{key}_internal"] = CFunction(name, parameters)
        with_flag = (*parameters, "int")
        functions[f"{key}_mu"] = CFunction(f"crypto_sign_{key}_mu", with_flag, also_named=name)
    return functions


SIGN = Primitive(
    name="sign",
    directory="crypto_sign",
    short_directory="sig",
    buffers={
        "pk": Buffer("public key", "PUBLICKEYBYTES"),
        "sk": Buffer("secret key", "SECRETKEYBYTES", secret=True),
        "sig": Buffer("signature", "BYTES"),  # the longest
    },
    functions={
        "keypair": Function(
            "Key Generation", {"pk": "out", "sk": "out"}, ("keygen", "key generation")
        ),
        "sign": Function(
            "Sign", {"sm": "out", "smlen": "out", "m": "in", "mlen": "in", "sk": "in"}, ("signing",)
        ),
        "verify": Function(
            "Verify",
            {"opened": "out", "openedlen": "out", "sm": "in", "smlen": "in", "pk": "in"},
            ("open", "verification"),
        ),
    },
    agrees=_message_returns,
    c_functions=_c_functions(),
    nominal_seconds=_nominal_seconds,
    title="Signature",
    noun="signature scheme",
    pqm4_heading="Signature Schemes",
    sizes_heading="Keys and signatures",
    ranked_by=("sign", "verify"),
    transmitted=("pk", "sig"),
    other_operands=_other_operands,
    outside_inputs=_message,
    time_varies=True,
    threshold=0.02,  # so that 3% shows, though its ratio is known only to about a point
    may_take_minutes=True,
    scheme_names=r".*(dsa|dilithium|falcon|sphincs|mayo|haetae|hawk|snova|ed25519).*",
)
