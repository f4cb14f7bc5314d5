"""What the tests in ACVP's files for ML-DSA mean."""

from collections.abc import Sequence

from kemrig.checks.vectors import acvp_fields
from kemrig.checks.vectors.values import Interface, Kind, Test, Vector
from kemrig.primitives.sign import ML_DSA_SIZES, SIGN

PRIMITIVE, SIZES = SIGN, ML_DSA_SIZES
_SEED_BYTES, _MU_BYTES = 32, 64
_OUR_NAMES = {"rnd": "seed", "message": "msg", "context": "ctx", "signature": "sig"}
# The fields of the question, and those of the answer.
_FIELDS: dict[Kind, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "keyGen": (("seed",), ("pk", "sk")),
    "sigGen": (("sk", "message", "context", "rnd"), ("signature",)),
    "sigVer": (("pk", "message", "context", "signature"), ("testPassed",)),
}


def _kind(test: Test) -> Kind | None:
    return next((kind for kind in _FIELDS if kind == test.get("mode")), None)


def _interface(test: Test) -> Interface:
    """Files from before there was a choice are of the internal interface."""
    if test.get("signatureInterface") == "external":
        return "pure" if test.get("preHash", "pure") == "pure" else "pre-hash"
    return "mu" if test.get("externalMu") else "internal"


def mode(tests: Sequence[Test]) -> object:
    return str(tests[0].get("mode"))


def is_answered(test: Test) -> bool:
    kind = _kind(test)
    return not kind or all(name in test for name in _FIELDS[kind][1])


def vector(number: int, test: Test) -> Vector:
    sizes, kind = acvp_fields.sizes(test, SIZES), _kind(test)
    if not kind:
        raise ValueError(f"its mode is not one of {', '.join(_FIELDS)}")
    interface = "pure" if kind == "keyGen" else _interface(test)
    given = {"context": "", **test}
    if interface == "mu":
        if len(str(test.get("mu"))) != 2 * _MU_BYTES:
            raise ValueError(f"it has no mu of {_MU_BYTES} bytes")
        given["message"] = test["mu"]
    if test.get("deterministic"):
        given["rnd"] = "00" * _SEED_BYTES
    values, valid = {}, True
    for name in (name for names in _FIELDS[kind] for name in names):
        if name == "testPassed":
            valid = acvp_fields.passed(given)
        else:
            ours = _OUR_NAMES.get(name, name)
            size = {"pk": sizes["pk"], "sk": sizes["sk"], "seed": _SEED_BYTES}.get(ours)
            values[ours] = acvp_fields.content(given, name, size)
    return Vector(kind, f"tcId {number}", values, valid, interface)
