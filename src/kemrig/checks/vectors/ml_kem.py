"""What the tests in ACVP's files for ML-KEM mean."""

from collections.abc import Sequence

from kemrig.checks.vectors import acvp_fields
from kemrig.checks.vectors.values import Kind, Test, Vector
from kemrig.primitives.kem import KEM, ML_KEM_SIZES

PRIMITIVE, SIZES = KEM, ML_KEM_SIZES
_RANDOM_BYTES = 32  # each of d, z and m
_OUR_NAMES = {"ek": "pk", "dk": "sk", "c": "ct", "k": "ss"}
# The fields of the question, with random ones in the order of drawing, and those of the answer.
_FIELDS: dict[Kind, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "keyGen": (("d", "z"), ("ek", "dk")),
    "encapsulation": (("ek", "m"), ("c", "k")),
    "decapsulation": (("dk", "c"), ("k",)),
    "encapsulationKeyCheck": (("ek",), ("testPassed",)),
    "decapsulationKeyCheck": (("dk",), ("testPassed",)),
}


def mode(tests: Sequence[Test]) -> object:
    """Whether they are of key generation. Files of results do not all say."""
    has_seeds = any("d" in test for test in tests)
    return has_seeds or all("ek" in test and "dk" in test and "c" not in test for test in tests)


def is_answered(test: Test) -> bool:
    return "k" in test or "testPassed" in test or ("ek" in test and "dk" in test)


def vector(number: int, test: Test) -> Vector:
    sizes = acvp_fields.sizes(test, SIZES)
    kind = next((kind for kind in _FIELDS if kind == test.get("function", "keyGen")), None)
    if not kind:
        raise ValueError(f"its function is not one of {', '.join(_FIELDS)}")
    question, answer = _FIELDS[kind]
    values: dict[str, bytes] = {}
    valid = True
    for name in (*answer, *question):
        if name == "testPassed":
            valid = acvp_fields.passed(test)
        else:
            ours = _OUR_NAMES.get(name, "seed")
            size = sizes.get(ours, _RANDOM_BYTES) if valid else None
            values[ours] = values.get(ours, b"") + acvp_fields.content(test, name, size)
    return Vector(kind, f"tcId {number}", values, valid)
